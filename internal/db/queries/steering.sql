-- name: LockSteering :exec
SELECT pg_advisory_xact_lock(hashtext('factory steering'));

-- name: InsertSteering :one
INSERT INTO steering_messages (item_id, text, actor, comment_id) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: SteeringOn :many
SELECT m.* FROM work_items w JOIN steering_messages m ON m.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = ANY (@numbers::int[]) ORDER BY m.id;

-- name: SteeringAfter :many
SELECT id, text, actor, comment_id, at FROM steering WHERE listener_id = @item_id AND id > @heard ORDER BY id;

-- name: RecordAgentSteered :exec
UPDATE agent_runs SET steered = $2 WHERE id = $1 AND ended_at IS NULL;

-- name: DeliverSteering :exec
-- A message enters the transcript of the first run that has it.
WITH delivered AS (
    UPDATE steering_messages SET delivered_at = now()
    WHERE delivered_at IS NULL AND id IN (
        SELECT s.id FROM agent_runs a JOIN steering s ON s.listener_id = a.item_id
        WHERE a.id = @run_id AND a.ended_at IS NULL AND s.id <= @heard
    )
    RETURNING id, actor, text
)
INSERT INTO transcript_entries (run_id, kind, summary, text) SELECT @run_id, 'steering', actor, text FROM delivered ORDER BY id;

-- name: UndeliveredSteering :many
SELECT id, text, actor, at FROM steering WHERE listener_id = @item_id AND delivered_at IS NULL ORDER BY id;

-- name: SteeringListeners :one
SELECT count(*) FILTER (WHERE w.active) > 0 AS active, count(a.id) > 0 AS running
FROM steering s JOIN work_items w ON w.id = s.listener_id LEFT JOIN agent_runs a ON a.item_id = w.id AND a.ended_at IS NULL
WHERE s.id = $1;
