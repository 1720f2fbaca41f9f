-- name: InsertPause :one
INSERT INTO pauses (kind, scope, repo_id, reason, until, created_by)
VALUES (@kind, @scope, sqlc.narg(repo_id), @reason, now() + @length::interval, @created_by)
RETURNING id;

-- name: ReleaseHold :one
-- The row stays until its time is up, so that an outage that was overruled does not begin again.
UPDATE pauses SET released = true WHERE id = $1 AND kind <> 'freeze' AND NOT released RETURNING *;

-- name: LockSchedule :exec
SELECT FROM schedules WHERE name = $1 FOR UPDATE;

-- name: DeleteFreeze :execrows
DELETE FROM pauses WHERE kind = 'freeze' AND scope = $1;

-- name: ListHolds :many
SELECT p.id, p.kind, coalesce(r.name, '')::text AS repo, p.code, p.reason, p.until, p.open_ended, p.created_by, p.created_at
FROM pauses p LEFT JOIN repositories r ON r.id = p.repo_id
WHERE p.kind <> 'freeze' AND p.id < @before::bigint
    AND (p.id = @id::bigint OR @id::bigint = 0 AND NOT p.released AND (p.until > now() OR p.open_ended))
ORDER BY p.id DESC LIMIT @page_size::int;

-- name: ListScheduleStates :many
SELECT s.name, s.cron, s.timezone, s.next_run_at, s.last_run_at, s.last_error, s.last_skip,
    EXISTS (SELECT FROM flow_runs r WHERE r.key = 'schedule-' || s.name AND r.state = 'open') AS running,
    p.until AS frozen_until, coalesce(p.reason, '')::text AS frozen_reason
FROM schedules s LEFT JOIN pauses p ON p.kind = 'freeze' AND p.scope = s.name AND p.until > now()
ORDER BY s.name;
