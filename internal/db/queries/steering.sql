-- name: LockSteering :exec
SELECT pg_advisory_xact_lock(hashtext('factory steering'));

-- name: InsertSteering :one
INSERT INTO steering_messages (item_id, text, actor, comment_id) VALUES ($1, $2, $3, $4) RETURNING id;

-- name: SteeringOn :many
SELECT m.* FROM work_items w JOIN steering_messages m ON m.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = ANY (@numbers::int[]) ORDER BY m.id;
