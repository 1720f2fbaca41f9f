-- name: LockBudgets :exec
SELECT pg_advisory_xact_lock(hashtext('factory budgets'));

-- name: SpendingSince :one
WITH runs AS (
    SELECT a.ended_at IS NULL AS running, a.cost_usd, a.reserved_usd, false AS of_item FROM agent_runs a
    WHERE a.ended_at IS NULL OR a.started_at >= @midnight::timestamptz
    UNION ALL
    SELECT a.ended_at IS NULL, a.cost_usd, a.reserved_usd, true FROM agent_runs a JOIN work_items w ON w.id = a.budget_id
    WHERE w.id = @budget_id AND (a.ended_at IS NULL OR a.started_at >= w.budget_since)
)
SELECT
    coalesce(sum(cost_usd) FILTER (WHERE NOT of_item AND NOT running), 0)::float8 AS day_settled,
    coalesce(sum(reserved_usd) FILTER (WHERE NOT of_item AND running), 0)::float8 AS day_reserved,
    coalesce(sum(cost_usd) FILTER (WHERE of_item AND NOT running), 0)::float8 AS item_settled,
    coalesce(sum(reserved_usd) FILTER (WHERE of_item AND running), 0)::float8 AS item_reserved
FROM runs;

-- name: InsertAgentRun :one
INSERT INTO agent_runs (
    item_id, budget_id, repo_id, flow_run_id, job_id, instance_id, stage, step, task, session_id, resumed, agent, model, reserved_usd, estimated
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
RETURNING id;

-- name: LastAgentRun :one
SELECT a.id, a.flow_run_id, a.agent, a.session_id, a.outcome, a.message, a.reply, a.steered,
    (SELECT max(s.session_usd) FROM agent_runs s WHERE s.item_id = a.item_id AND s.session_id = a.session_id)::float8 AS session_usd
FROM agent_runs a WHERE a.item_id = @item_id::bigint AND a.task = @task ORDER BY a.id DESC LIMIT 1;

-- name: LastAgentToReply :one
SELECT agent FROM agent_runs
WHERE item_id = @item_id::bigint AND outcome = 'done' AND @stage_or_task::text IN (stage, task, '') ORDER BY id DESC LIMIT 1;

-- name: AgentsThatEdited :many
SELECT DISTINCT agent FROM agent_runs WHERE item_id = @item_id::bigint AND outcome = 'done' AND stage IN ('implement', 'fix', 'repair');

-- name: RecordAgentStart :exec
UPDATE agent_runs SET version = $2, model = $3 WHERE id = $1 AND ended_at IS NULL;

-- name: RecordAgentUsage :exec
UPDATE agent_runs
SET cost_usd = $2, input_tokens = $3, output_tokens = $4, cache_read_tokens = $5, cache_write_tokens = $6
WHERE id = $1 AND ended_at IS NULL;

-- name: AddTranscriptEntry :exec
INSERT INTO transcript_entries (run_id, kind, tool, summary, text)
SELECT a.id, @kind, @tool, @summary, @text FROM agent_runs a WHERE a.id = @run_id AND a.ended_at IS NULL;

-- name: SettleAgentRun :execrows
UPDATE agent_runs
SET outcome = @outcome, message = @message, reply = @reply, refused_hosts = coalesce(@refused_hosts::text[], '{}'),
    session_usd = @session_usd, turns = @turns, ended_at = clock_timestamp()
WHERE id = @id AND ended_at IS NULL;

-- name: SettleLostAgentRuns :execrows
-- A run whose instance died is charged what the gateway had counted. It is charged its
-- reservation if the instance is only frozen, since its agent may yet spend that.
UPDATE agent_runs a
SET outcome = 'lost', message = 'The instance that ran it stopped answering.', ended_at = clock_timestamp(),
    cost_usd = CASE
        WHEN EXISTS (SELECT FROM pg_catalog.pg_stat_activity s WHERE s.application_name = 'factory ' || a.instance_id)
            AND EXISTS (SELECT FROM instances i WHERE i.id = a.instance_id)
        THEN greatest(a.reserved_usd, a.cost_usd) ELSE a.cost_usd
    END
WHERE a.ended_at IS NULL
    AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.id = a.flow_run_id AND r.job_id = a.job_id)
    AND NOT EXISTS (SELECT FROM instances i WHERE i.id = a.instance_id AND i.heartbeat_at > now() - @expiry::interval);
