-- name: QueueMessage :exec
INSERT INTO outbox (destination, message) VALUES ($1, $2);

-- name: NextMessage :one
SELECT * FROM outbox WHERE destination = $1 AND (retry_at IS NULL OR retry_at <= now()) ORDER BY id LIMIT 1;

-- name: DeleteMessage :exec
DELETE FROM outbox WHERE id = $1;

-- name: SetMessageAside :execrows
-- It waits for as long as it is old, so each wait is twice the last. One that is too old is left as it is.
UPDATE outbox SET retry_at = now() + greatest(now() - created_at, interval '1 minute')
WHERE id = @id AND created_at > now() - @patience::interval;

-- name: HasMessagesAside :one
SELECT EXISTS (SELECT FROM outbox WHERE destination = $1 AND retry_at IS NOT NULL);

-- name: RetryMessagesNow :exec
UPDATE outbox SET retry_at = now() WHERE retry_at > now();

-- name: UnattendedQueues :many
SELECT DISTINCT o.destination FROM outbox o
WHERE (o.retry_at IS NULL OR o.retry_at <= now()) AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.key = o.destination AND r.state = 'open');
