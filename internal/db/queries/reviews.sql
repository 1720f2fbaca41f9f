-- name: InsertReview :one
INSERT INTO reviews (item_id, repo_id, pr_number, base_sha, head_sha, github_id, url, summary, skipped, unread)
VALUES (@item_id, @repo_id, @pr_number, @base_sha, @head_sha, @github_id, @url, @summary, @skipped, @unread)
RETURNING id;

-- name: InsertFinding :exec
INSERT INTO review_findings (review_id, path, line, code, severity, message, suggestion, comment_id, thread_id, state)
VALUES (@review_id, @path, @line, @code, @severity, @message, @suggestion, @comment_id, @thread_id, @state);

-- name: UpdateFinding :exec
UPDATE review_findings SET state = @state, severity = @severity WHERE id = @id;

-- name: LatestReview :one
-- The head is clean only if open_must is zero and unread is empty.
SELECT r.*, (
    SELECT count(*) FROM review_findings f JOIN reviews made ON made.id = f.review_id
    WHERE made.repo_id = r.repo_id AND made.pr_number = r.pr_number AND f.state = 'open' AND f.severity = 'must'
)::integer AS open_must
FROM reviews r WHERE r.repo_id = $1 AND r.pr_number = $2 ORDER BY r.id DESC LIMIT 1;

-- name: PullFindings :many
-- What all reviews of a pull request found, oldest first.
SELECT f.*, r.github_id AS review_github_id, r.url AS review_url
FROM review_findings f JOIN reviews r ON r.id = f.review_id
WHERE r.repo_id = $1 AND r.pr_number = $2 ORDER BY f.id;

-- name: ItemReviews :many
SELECT * FROM reviews WHERE item_id = $1;

-- name: PullReviews :many
SELECT * FROM reviews WHERE repo_id = $1 AND pr_number = $2 ORDER BY id DESC LIMIT 20;

-- name: ReviewFindings :many
SELECT * FROM review_findings WHERE review_id = ANY (@review_ids::bigint[]) ORDER BY id;

-- name: IssueBehindPull :one
-- The item that opened a pull request. There is none for a person's.
SELECT * FROM items WHERE kind = 'issue' AND repo_id = @repo_id::bigint AND pr_number = @pr_number ORDER BY id DESC LIMIT 1;
