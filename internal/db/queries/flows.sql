-- name: Now :one
SELECT clock_timestamp()::timestamptz;

-- name: SaveConfigSnapshot :exec
INSERT INTO config_snapshots (digest, config) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET saved_at = now();

-- name: GetConfigSnapshot :one
SELECT config FROM config_snapshots WHERE digest = $1;

-- name: InsertRun :one
INSERT INTO flow_runs (flow, key, item_id, input, lane, party, rank) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (key) WHERE state = 'open' DO NOTHING
RETURNING *;

-- name: GiveRunJob :exec
-- River takes jobs in the order of scheduled_at, so the run's turn is written there. A party's
-- run goes one turn after its last queued one, and a party with none joins at the front.
-- Ranked runs go before all turns, in the order of their arrival, which counts as an hour later for each rank.
WITH queued AS (
    SELECT q.party, q.turn FROM flow_runs q
    WHERE q.state = 'open' AND q.lane = @lane AND q.job_id IS NOT NULL AND NOT q.started AND q.rank = 0 AND q.id <> @id
), run AS (
    UPDATE flow_runs r
    SET job_id = @job_id::bigint, started = false, wake_at = NULL,
        turn = greatest(0, (SELECT min(turn) FROM queued), (SELECT max(turn) + 1 FROM queued WHERE party = r.party))
    WHERE r.id = @id
    RETURNING CASE r.rank WHEN 0 THEN to_timestamp(r.turn) ELSE clock_timestamp() - interval '200 years' + r.rank * interval '1 hour' END AS place
)
UPDATE river_job j SET scheduled_at = (SELECT place FROM run) WHERE j.id = @job_id::bigint;

-- name: BeginRunJob :one
UPDATE flow_runs
SET started = true, wait_reason = '', config_digest = coalesce(config_digest, sqlc.narg(config_digest)),
    wakes_seen = (SELECT coalesce(jsonb_object_agg(topic, wakes), '{}') FROM flow_topics)
WHERE id = @id AND job_id = @job_id::bigint AND state = 'open'
RETURNING *;

-- name: FenceRun :one
SELECT id FROM flow_runs WHERE id = @id AND job_id = @job_id::bigint AND state = 'open' FOR NO KEY UPDATE;

-- name: ParkRun :exec
-- Waiting out a fault marks the run as stalled. A brief wait, such as for the next try, keeps
-- that mark, and any other wait removes it.
UPDATE flow_runs
SET job_id = NULL, started = false, wait_topic = @topic, wait_reason = @reason, waits = waits + @counted::int,
    wake_at = now() + @delay::interval,
    stalled_since = CASE WHEN @counted::int > 0 THEN coalesce(stalled_since, now()) WHEN @brief::boolean THEN stalled_since END,
    stalled_for = CASE WHEN @counted::int > 0 THEN @reason WHEN @brief::boolean THEN stalled_for ELSE '' END
WHERE id = @id;

-- name: ForgetUnusedConfig :exec
UPDATE flow_runs r SET config_digest = NULL WHERE r.id = $1 AND NOT EXISTS (SELECT FROM flow_steps s WHERE s.run_id = r.id);

-- name: EndRun :exec
UPDATE flow_runs SET state = $2, job_id = NULL, started = false, wake_at = NULL, ended_at = now() WHERE id = $1;

-- name: DeleteRun :exec
DELETE FROM flow_runs WHERE id = $1;

-- name: LockOpenRun :one
SELECT * FROM flow_runs WHERE key = $1 AND state = 'open' FOR NO KEY UPDATE;

-- name: LastRunOfItem :one
SELECT * FROM flow_runs WHERE item_id = @item_id::bigint AND key = @key ORDER BY id DESC LIMIT 1;

-- name: ReopenRun :one
WITH discarded AS (DELETE FROM flow_steps WHERE run_id = @id AND result IS NULL AND sent_at IS NULL),
kept AS (
    UPDATE flow_steps SET failure = NULL, tries = 0, ended_at = NULL
    WHERE run_id = @id AND result IS NULL AND sent_at IS NOT NULL
)
UPDATE flow_runs r
SET state = 'open', ended_at = NULL, config_digest = NULL, waits = 0, takeovers = 0, wait_topic = '', stalled_since = NULL, stalled_for = ''
WHERE r.id = @id
RETURNING r.*;

-- name: WakeRuns :exec
INSERT INTO flow_topics (topic) VALUES ($1) ON CONFLICT (topic) DO UPDATE SET wakes = flow_topics.wakes + 1;

-- name: CountRunsWaitingOn :one
SELECT count(*) FROM flow_runs WHERE state = 'open' AND wait_topic = $1 AND waits > 0;

-- name: DueRuns :many
SELECT r.* FROM flow_runs r LEFT JOIN flow_topics t ON t.topic = r.wait_topic
WHERE r.state = 'open' AND r.job_id IS NULL AND (r.wake_at <= now() OR t.wakes > coalesce((r.wakes_seen ->> t.topic)::bigint, 0))
ORDER BY r.id LIMIT 100 FOR NO KEY UPDATE OF r SKIP LOCKED;

-- name: RunsDueOrBusy :one
SELECT
    EXISTS (
        SELECT FROM flow_runs r LEFT JOIN flow_topics t ON t.topic = r.wait_topic
        WHERE r.state = 'open' AND r.job_id IS NULL
            AND (r.wake_at <= now() OR t.wakes > coalesce((r.wakes_seen ->> t.topic)::bigint, 0))
    ) AS due,
    EXISTS (SELECT FROM flow_runs WHERE state = 'open' AND job_id IS NOT NULL) AS busy,
    ARRAY(
        SELECT DISTINCT j.queue FROM flow_runs r JOIN river_job j ON j.id = r.job_id
        WHERE r.state = 'open' AND NOT r.started AND j.queue NOT LIKE 'own-%'
    )::text[] AS queues,
    clock_timestamp()::timestamptz AS now;

-- name: AbandonedRuns :many
-- Runs whose job nobody will finish: it is gone or over, the instance that has it or that it
-- is kept for is dead, or it is this instance's and no worker here has it.
SELECT sqlc.embed(r) FROM flow_runs r LEFT JOIN river_job j ON j.id = r.job_id
WHERE r.state = 'open' AND r.job_id IS NOT NULL AND (
    j.id IS NULL OR j.state::text NOT IN ('available', 'running')
    OR j.state::text = 'available' AND j.queue LIKE 'own-%' AND NOT EXISTS (
        SELECT FROM instances i WHERE 'own-' || i.id = j.queue AND i.heartbeat_at > now() - @expiry::interval
    )
    OR j.state::text = 'running' AND CASE
        WHEN j.attempted_by[cardinality(j.attempted_by)] = @instance::text
            THEN j.id <> ALL (@working::bigint[])
                AND j.attempted_at NOT BETWEEN now() - interval '5 seconds' AND clock_timestamp()
        ELSE NOT EXISTS (
            SELECT FROM instances i
            WHERE i.id = j.attempted_by[cardinality(j.attempted_by)] AND i.heartbeat_at > now() - @expiry::interval
        )
    END
)
FOR NO KEY UPDATE OF r SKIP LOCKED;

-- name: RetireJob :exec
-- River only asks a running job to stop, and a dead worker never answers.
UPDATE river_job SET state = 'cancelled', finalized_at = now() WHERE id = $1 AND finalized_at IS NULL;

-- name: CountTakeover :exec
UPDATE flow_runs SET takeovers = takeovers + 1 WHERE id = $1;

-- name: HeldJobs :many
SELECT job_id::bigint FROM flow_runs WHERE state = 'open' AND job_id = ANY (@job_ids::bigint[]);

-- name: ListSteps :many
SELECT * FROM flow_steps WHERE run_id = $1 ORDER BY started_at;

-- name: SaveStep :exec
WITH progress AS (UPDATE flow_runs SET waits = 0, takeovers = 0, wait_topic = '', stalled_since = NULL, stalled_for = '' WHERE id = @run_id)
INSERT INTO flow_steps (run_id, name, result, failure, started_at, ended_at)
VALUES (@run_id, @name, @result, @failure, clock_timestamp() - @took::interval, clock_timestamp())
ON CONFLICT (run_id, name) DO UPDATE SET result = excluded.result, failure = excluded.failure, ended_at = now();

-- name: StepIsStored :one
SELECT EXISTS (SELECT FROM flow_steps WHERE run_id = $1 AND name = $2 AND result IS NOT NULL);

-- name: LastStepResult :one
SELECT s.result FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id
WHERE r.item_id = @item_id::bigint AND s.name = @name AND s.result IS NOT NULL ORDER BY r.id DESC LIMIT 1;

-- name: CountStepTry :one
INSERT INTO flow_steps (run_id, name, tries) VALUES ($1, $2, 1)
ON CONFLICT (run_id, name) DO UPDATE SET tries = flow_steps.tries + 1
RETURNING tries;

-- name: MarkStepSent :exec
INSERT INTO flow_steps (run_id, name, sent_at) VALUES (@run_id, @name, CASE WHEN @sent::boolean THEN now() END)
ON CONFLICT (run_id, name) DO UPDATE SET sent_at = excluded.sent_at;

-- name: StepSentAgo :one
SELECT (now() - sent_at)::interval FROM flow_steps WHERE run_id = $1 AND name = $2 AND sent_at IS NOT NULL;

-- name: RecordFailure :exec
WITH repeated AS (
    UPDATE job_failures f SET count = f.count + 1, last_at = now(), job_id = @job_id
    WHERE f.flow = @flow AND f.last_at > now() - interval '1 hour' AND f.message = @message
        AND f.item_id IS NOT DISTINCT FROM sqlc.narg(item_id)
    RETURNING f.id
)
INSERT INTO job_failures (flow, item_id, step, job_id, name, message, stack)
SELECT @flow, sqlc.narg(item_id), @step, @job_id, @name, @message, @stack WHERE NOT EXISTS (SELECT FROM repeated);

-- name: Heartbeat :one
-- It returns how many instances are alive, this one included.
INSERT INTO instances (id, host, version, slots, sandbox) VALUES (@id, @host, @version, @slots, @sandbox)
ON CONFLICT (id) DO UPDATE SET heartbeat_at = now(), slots = excluded.slots
RETURNING (SELECT count(*) + 1 FROM instances i WHERE i.id <> @id AND i.heartbeat_at > now() - @expiry::interval)::int;

-- name: DeleteInstance :exec
DELETE FROM instances WHERE id = $1 OR heartbeat_at < now() - interval '1 hour';
