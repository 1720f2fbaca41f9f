-- name: InsertApproval :one
INSERT INTO approval_requests (item_id, kind, key, digest, summary, body, payload, expires_at)
VALUES (@item_id, @kind, @key, @digest, @summary, @body, @payload, now() + @ttl::interval)
RETURNING *;

-- name: GetApproval :one
SELECT * FROM approval_requests WHERE id = $1;

-- name: GetApprovalByKey :one
SELECT * FROM approval_requests WHERE item_id = $1 AND key = $2;

-- name: BlockingApproval :one
-- The newest request that the item itself waits, or waited, for.
SELECT * FROM approval_requests WHERE item_id = $1 AND kind <> 'issue_proposal' ORDER BY id DESC LIMIT 1;

-- name: DecideApproval :one
UPDATE approval_requests
SET status = @status, decided_at = now(), decided_by = @decided_by, decided_via = @decided_via, note = @note
WHERE id = @id AND status = 'pending' AND expires_at > now()
RETURNING *;

-- name: OverdueApprovals :many
SELECT * FROM approval_requests WHERE status = 'pending' AND expires_at <= now();

-- name: ExpireApproval :execrows
UPDATE approval_requests SET status = 'expired' WHERE id = $1 AND status = 'pending' AND expires_at <= now();

-- name: ReopenApproval :one
UPDATE approval_requests SET status = 'pending', expires_at = now() + @ttl::interval
WHERE id = @id AND status IN ('expired', 'cancelled')
RETURNING *;

-- name: CancelBlockingApprovals :exec
UPDATE approval_requests SET status = 'cancelled' WHERE item_id = $1 AND status = 'pending' AND kind <> 'issue_proposal';
