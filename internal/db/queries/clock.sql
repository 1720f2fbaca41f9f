-- name: MarkClock :execrows
-- It changes no row if the clock has gone back.
UPDATE clock SET seen_at = clock_timestamp() WHERE seen_at < clock_timestamp() + interval '1 second';

-- name: ResetClock :one
-- It returns how far the clock has gone back. Of several instances, only the first gets a row.
WITH old AS (SELECT seen_at FROM clock WHERE seen_at > clock_timestamp() FOR UPDATE)
UPDATE clock SET seen_at = clock_timestamp() FROM old
RETURNING (old.seen_at - clock.seen_at)::interval AS step;

-- name: ShiftWaits :exec
-- Each wait keeps the time that it had left. A past event that now seems to lie in the future is set to now.
-- It is not moved by the whole step, since it may have happened after the clock went back.
WITH runs AS (
    UPDATE flow_runs SET
        wake_at = wake_at - @step::interval,
        stalled_since = CASE WHEN stalled_since > now() THEN stalled_since - @step::interval ELSE stalled_since END
    WHERE state = 'open' AND (wake_at IS NOT NULL OR stalled_since IS NOT NULL)
), sends AS (
    UPDATE flow_steps SET sent_at = now() WHERE sent_at > now() AND result IS NULL
), beats AS (
    UPDATE instances SET heartbeat_at = now() WHERE heartbeat_at > now()
), standing AS (
    UPDATE notices SET created_at = now() WHERE cleared_at IS NULL AND created_at > now()
), budgets AS (
    -- Runs that began since the step count towards the item's budget too.
    UPDATE work_items SET budget_since = now() - interval '1 minute' WHERE budget_since > now()
), pulls AS (
    UPDATE pull_requests SET
        due_at = due_at - @step::interval, ci_due_at = ci_due_at - @step::interval, recheck_at = recheck_at - @step::interval,
        update_until = CASE WHEN update_until > now() + @step::interval THEN update_until - @step::interval ELSE update_until END,
        head_seen_at = least(head_seen_at, now()), ci_since = least(ci_since, now()), read_since = least(read_since, now())
    WHERE state = 'open' OR due_at IS NOT NULL OR ci_due_at IS NOT NULL
), comments AS (
    UPDATE conversations SET due_at = due_at - @step::interval, nudged_at = least(nudged_at, now()) WHERE due_at IS NOT NULL
), rejected_news AS (
    UPDATE outbox SET retry_at = retry_at - @step::interval WHERE retry_at IS NOT NULL
)
UPDATE pauses SET until = until - @step::interval
WHERE created_at NOT BETWEEN now() - interval '10 seconds' AND now();
