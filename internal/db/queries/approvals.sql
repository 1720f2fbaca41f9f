-- name: InsertApproval :one
-- An id must never mean one item and another item's request. So an item's first request
-- takes the item's id, and a later one takes an id that no item will have.
INSERT INTO approval_requests (id, item_id, kind, key, digest, summary, body, payload, expires_at)
VALUES (
    CASE WHEN EXISTS (SELECT FROM approval_requests a WHERE a.item_id = @item_id OR a.id = @item_id) THEN nextval('work_items_id_seq') ELSE @item_id END,
    @item_id, @kind, @key, @digest, @summary, @body, @payload, now() + @ttl::interval
)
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
SET status = @status, decided_at = now(), decided_by = @decided_by, decided_via = @decided_via, note = @note, edited_draft = @edited_draft
WHERE id = @id AND status = 'pending' AND expires_at > now()
RETURNING *;

-- name: PressingApprovals :many
-- The requests to expire, and those to remind people of.
SELECT id, item_id, kind, expires_at <= now() AS overdue FROM approval_requests
WHERE status = 'pending' AND expires_at < now() + interval '1 day'
    AND (expires_at <= now() OR expires_at - created_at > interval '1 day' AND reminded_of IS DISTINCT FROM expires_at)
ORDER BY expires_at;

-- name: ExpireApproval :execrows
UPDATE approval_requests SET status = 'expired' WHERE id = $1 AND status = 'pending' AND expires_at <= now();

-- name: ReopenApproval :one
-- With a day or less to decide, asking again is the reminder.
UPDATE approval_requests SET status = 'pending', expires_at = now() + @ttl::interval,
    reminded_of = CASE WHEN @ttl::interval <= interval '1 day' THEN now() + @ttl::interval END
WHERE id = @id AND status IN ('expired', 'cancelled')
RETURNING *;

-- name: CancelBlockingApprovals :exec
UPDATE approval_requests SET status = 'cancelled' WHERE item_id = $1 AND status = 'pending' AND kind <> 'issue_proposal';

-- name: MarkReminded :one
UPDATE approval_requests SET reminded_of = expires_at
WHERE id = $1 AND status = 'pending' AND reminded_of IS DISTINCT FROM expires_at
    AND expires_at > now() AND expires_at < now() + interval '1 day'
RETURNING *;

-- name: StartedBy :one
-- Whether a person wrote or labelled an item's issue, in any cycle, the issue that it follows up, or one that either is a part of.
SELECT EXISTS (
    SELECT FROM work_items it
    JOIN work_items origin ON origin.id IN (it.id, it.budget_id)
    JOIN work_items w ON w.repo_id = origin.repo_id AND w.number IN (
        SELECT origin.number UNION SELECT p.whole_number FROM issue_parts p WHERE p.repo_id = origin.repo_id AND p.number = origin.number
    )
    WHERE it.id = @item_id AND lower(@login::text) IN (lower(w.actor), lower(w.author))
);
