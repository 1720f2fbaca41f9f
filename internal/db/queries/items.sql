-- name: InsertItem :one
INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, workflow, parent_id, budget_id)
VALUES (
    @kind, sqlc.narg(repo_id), @number,
    (
        SELECT greatest(max(w.cycle), 0, (
            SELECT p.cycle FROM past_cycles p
            WHERE p.repo_id = coalesce(sqlc.narg(repo_id), 0::bigint) AND p.number = @number AND p.kind = @kind
        )) + 1 FROM work_items w
        WHERE (w.repo_id = sqlc.narg(repo_id) OR w.repo_id IS NULL AND sqlc.narg(repo_id) IS NULL)
            AND w.number = @number AND w.kind = @kind
    ),
    @status, @title, @body, @author, @url, @actor, @triggered_at, @workflow, sqlc.narg(parent_id),
    (SELECT coalesce(p.budget_id, p.id) FROM work_items p WHERE p.id = sqlc.narg(parent_id))
)
ON CONFLICT DO NOTHING
RETURNING id;

-- name: GetItem :one
SELECT * FROM items WHERE id = $1;

-- name: LockItem :exec
SELECT FROM work_items WHERE id = $1 FOR NO KEY UPDATE;

-- name: MoveItem :execrows
UPDATE work_items
SET status = @to_status, attempt = @attempt, resume_status = @resume_status,
    reason_code = @reason_code, reason_message = @reason_message, reason_next = @reason_next,
    pr_number = @pr_number, pr_url = @pr_url, updated_at = now()
WHERE id = @id AND status = @from_status AND attempt = @from_attempt;

-- name: RenewItem :exec
UPDATE work_items
SET budget_since = clock_timestamp(),
    first_attempt = CASE WHEN id = @id THEN attempt ELSE first_attempt END,
    retries = CASE WHEN id = @id THEN retries + 1 ELSE retries END,
    dismissal = CASE WHEN id = @id THEN NULL ELSE dismissal END,
    note = CASE WHEN id = @id THEN @note ELSE note END
WHERE id IN (@id, @budget_id::bigint);

-- name: InsertEvent :exec
INSERT INTO work_item_events (item_id, from_status, to_status, message, actor) VALUES ($1, $2, $3, $4, $5);

-- name: LatestItem :one
SELECT * FROM items WHERE repo_id = @repo_id::bigint AND number = @number AND kind = @kind ORDER BY id DESC LIMIT 1;

-- name: ActiveItemsOn :many
SELECT * FROM items WHERE repo_id = @repo_id::bigint AND number = ANY (@numbers::int[]) AND active ORDER BY id;

-- name: StrandedItems :many
SELECT i.* FROM items i
WHERE i.active
    AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.key = 'item-' || i.id AND r.state = 'open')
    AND NOT EXISTS (
        SELECT FROM approval_requests a WHERE a.item_id = i.id AND a.status = 'pending' AND a.kind <> 'issue_proposal'
    );

-- name: SaveDraft :exec
INSERT INTO requirement_drafts (item_id, attempt, draft) VALUES ($1, $2, $3)
ON CONFLICT (item_id, attempt) DO UPDATE SET draft = excluded.draft;

-- name: GetDraft :one
SELECT * FROM requirement_drafts WHERE item_id = $1 AND attempt = $2;

-- name: SendDraftBack :exec
UPDATE requirement_drafts SET sent_back = $3 WHERE item_id = $1 AND attempt = $2;

-- name: SaveImage :exec
INSERT INTO item_images AS i (item_id, name, content, urls) VALUES (@item_id, @name, @content, ARRAY[@url::text])
ON CONFLICT (item_id, name) DO UPDATE SET urls = i.urls || excluded.urls WHERE NOT i.urls @> excluded.urls;

-- name: GetImage :one
SELECT content FROM item_images WHERE item_id = $1 AND name = $2;

-- name: ListImageSources :many
SELECT name, unnest(urls)::text AS url FROM item_images WHERE item_id = $1;

-- name: SaveCommit :exec
INSERT INTO item_commits (item_id, attempt, base_sha, sha, bundle, patch, progress) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (item_id) DO UPDATE
SET attempt = excluded.attempt, base_sha = excluded.base_sha, sha = excluded.sha, bundle = excluded.bundle,
    patch = excluded.patch, progress = excluded.progress, verdict = NULL, saved_at = now();

-- name: GetCommit :one
SELECT attempt, base_sha, sha, progress FROM item_commits WHERE item_id = $1;

-- name: GetBundle :one
SELECT bundle FROM item_commits WHERE item_id = $1;

-- name: GetPackedPatch :one
SELECT patch FROM item_commits WHERE item_id = $1;

-- name: PackedPatchOfCommit :one
SELECT patch FROM item_commits WHERE item_id = $1 AND sha = $2;

-- name: SaveCheckResult :exec
INSERT INTO check_results (item_id, purpose, sha, command, passed, output, refused_hosts, seconds, failure)
VALUES (@item_id, @purpose, @sha, @command, @passed, @output, coalesce(@refused_hosts::text[], '{}'), @seconds, @failure);

-- name: ItemStatuses :many
SELECT id, status FROM work_items WHERE id = ANY (@ids::bigint[]);
