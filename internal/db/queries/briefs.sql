-- name: EarlierPulls :many
-- The newest pull requests that earlier cycles of an issue opened.
SELECT pr_number FROM work_items
WHERE kind = 'issue' AND repo_id = @repo_id::bigint AND number = @number AND id < @before AND pr_number <> 0 ORDER BY id DESC LIMIT 3;

-- name: DecisionsWithNotes :many
SELECT a.kind, a.status, a.summary, a.note, a.decided_at, a.decided_by, a.decided_via
FROM work_items w JOIN approval_requests a ON a.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = ANY (@numbers::int[]) AND a.note <> '' AND a.decided_at IS NOT NULL;

-- name: InsertRetryNote :exec
INSERT INTO retry_notes (item_id, note, actor) VALUES ($1, $2, $3);

-- name: RetryNotes :many
SELECT n.note, n.actor, n.at FROM work_items w JOIN retry_notes n ON n.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = ANY (@numbers::int[]);

-- name: DraftBegun :one
SELECT coalesce((
    SELECT max(e.at) FROM work_item_events e WHERE e.item_id = d.item_id AND e.to_status = 'requirements_generating' AND e.at <= d.created_at
), d.created_at)::timestamptz
FROM requirement_drafts d WHERE d.item_id = $1 AND d.attempt = $2;

-- name: LastDraft :one
-- The draft before an attempt's, which may be of an earlier cycle.
SELECT d.draft, d.sent_back FROM work_items w JOIN requirement_drafts d ON d.item_id = w.id
JOIN work_items it ON it.repo_id = w.repo_id AND it.number = w.number
WHERE it.id = @item_id AND (w.id < it.id OR w.id = it.id AND d.attempt < @attempt) ORDER BY w.id DESC, d.attempt DESC LIMIT 1;

-- name: GetDescription :one
SELECT description, written FROM pull_descriptions WHERE item_id = $1;

-- name: SaveDescription :exec
INSERT INTO pull_descriptions (item_id, description, written) VALUES ($1, $2, $3)
ON CONFLICT (item_id) DO UPDATE SET description = excluded.description, written = excluded.written;

-- name: MarkDescribed :exec
UPDATE pull_descriptions SET written = $2 WHERE item_id = $1;
