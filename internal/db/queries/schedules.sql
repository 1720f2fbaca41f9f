-- name: SaveSchedule :exec
-- An unchanged schedule keeps its next time, so that a tick missed while down still fires.
INSERT INTO schedules (name, cron, timezone, next_run_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (name) DO UPDATE SET cron = excluded.cron, timezone = excluded.timezone, next_run_at = excluded.next_run_at
WHERE (schedules.cron, schedules.timezone) <> (excluded.cron, excluded.timezone);

-- name: DueSchedules :many
SELECT * FROM schedules WHERE next_run_at <= now() AND name = ANY (@names::text[]) FOR UPDATE SKIP LOCKED;

-- name: AdvanceSchedule :exec
UPDATE schedules SET next_run_at = $2 WHERE name = $1;

-- name: PlannedSchedules :many
SELECT sqlc.embed(s), clock_timestamp()::timestamptz AS now FROM schedules s
WHERE s.name = ANY (@names::text[]) AND s.next_run_at IS NOT NULL;

-- name: ReplanSchedule :exec
UPDATE schedules SET next_run_at = @next::timestamptz WHERE name = @name AND next_run_at = @planned::timestamptz;

-- name: GetSchedule :one
SELECT * FROM schedules WHERE name = $1;

-- name: FinishSchedule :exec
UPDATE schedules SET last_run_at = now(), last_error = $2 WHERE name = $1;

-- name: SchedulesHeldByFaults :many
SELECT s.name, r.created_at, now()::timestamptz AS now
FROM schedules s JOIN flow_runs r ON r.key = 'schedule-' || s.name AND r.state = 'open' WHERE r.waits > 0;
