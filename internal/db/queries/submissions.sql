-- name: OpenSubmission :one
-- A key that is known gives its row, locked and ready for another try.
INSERT INTO submissions (key, digest, repo_id, title, body, direct, actor, workflow, scheduled) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
ON CONFLICT (key) DO UPDATE SET failure = ''
RETURNING *;

-- name: GetSubmission :one
SELECT * FROM submissions WHERE id = $1;

-- name: FinishSubmission :exec
UPDATE submissions SET item_id = $2, failure = $3 WHERE id = $1;
