-- name: OpenEdits :exec
INSERT INTO open_edits (item_id, job_id) VALUES ($1, $2) ON CONFLICT (item_id) DO UPDATE SET job_id = excluded.job_id;

-- name: CloseEdits :exec
DELETE FROM open_edits WHERE item_id = $1 AND job_id = $2;

-- name: CancelledWhileEditing :one
SELECT EXISTS (
    SELECT FROM open_edits e JOIN work_items w ON w.id = e.item_id WHERE e.item_id = $1 AND e.job_id = $2 AND w.status = 'cancelled'
);

-- name: EditsAreComing :one
-- An instance that has not stored a cancelled item's edits in this time never will.
SELECT EXISTS (
    SELECT FROM open_edits e JOIN work_items w ON w.id = e.item_id
    WHERE e.item_id = $1 AND w.status = 'cancelled' AND w.updated_at > now() - interval '20 seconds'
);
