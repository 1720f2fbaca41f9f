-- Each of these reads only what is open or recent, so a scrape takes no longer as history grows.

-- name: MeasureActiveItems :many
SELECT kind, status, count(*) FROM work_items WHERE active GROUP BY kind, status;

-- name: MeasureEndedItems :many
SELECT kind, status, count(*) FROM work_items
WHERE NOT active AND updated_at > now() - interval '1 hour' GROUP BY kind, status;

-- name: MeasureQueues :many
SELECT lane, (CASE WHEN job_id IS NULL THEN 'waiting' WHEN started THEN 'running' ELSE 'queued' END)::text AS state, count(*)
FROM flow_runs WHERE state = 'open' GROUP BY 1, 2;

-- name: MeasureNominations :many
SELECT n.state, count(*) FROM nominations n JOIN repositories r ON r.id = n.repo_id WHERE r.served GROUP BY n.state;

-- name: MeasureTotals :one
SELECT
    (SELECT count(*) FROM repositories WHERE served) AS repositories,
    (SELECT count(*) FROM instances WHERE heartbeat_at > now() - interval '30 seconds') AS instances,
    (SELECT coalesce(sum(slots), 0) FROM instances WHERE heartbeat_at > now() - interval '30 seconds')::bigint AS slots,
    (SELECT count(*) FROM agent_runs WHERE ended_at IS NULL) AS busy,
    (SELECT coalesce(sum(reserved_usd), 0) FROM agent_runs WHERE ended_at IS NULL)::float8 AS reserved_usd,
    (SELECT coalesce(sum(cost_usd), 0) FROM agent_runs WHERE started_at >= @midnight::timestamptz)::float8 AS today_usd,
    (SELECT count(*) FROM approval_requests WHERE status = 'pending') AS approvals;

-- name: MeasurePickup :many
SELECT w.kind,
    percentile_cont(ARRAY[0.5, 0.95, 1]) WITHIN GROUP (ORDER BY extract(epoch FROM a.started_at - w.triggered_at))::float8[] AS seconds
FROM agent_runs a JOIN work_items w ON w.id = a.item_id
WHERE a.started_at > now() - interval '1 hour'
    AND a.id = (SELECT min(earliest.id) FROM agent_runs earliest WHERE earliest.item_id = a.item_id)
GROUP BY w.kind;

-- name: MeasureStages :many
SELECT flow,
    percentile_cont(ARRAY[0.5, 0.95, 1]) WITHIN GROUP (ORDER BY extract(epoch FROM ended_at - created_at))::float8[] AS seconds
FROM flow_runs WHERE ended_at > now() - interval '1 hour' AND state = 'done' GROUP BY flow;

-- name: MeasureAgentRuns :many
SELECT stage, outcome, count(*) FROM agent_runs WHERE started_at > now() - interval '1 hour' GROUP BY stage, outcome;

-- name: MeasureFailures :many
SELECT flow, count(*) FROM job_failures WHERE last_at > now() - interval '1 hour' GROUP BY flow;

-- name: MeasureNotices :many
SELECT code, count(*) FROM notices WHERE cleared_at IS NULL AND resolved_at IS NULL GROUP BY code;

-- name: MeasurePauses :many
SELECT kind, scope, count(*) FROM pauses WHERE (until > now() OR open_ended) AND NOT released GROUP BY kind, scope;

-- name: MeasureSchedules :many
SELECT name, last_run_at, (last_error <> '')::boolean AS failing FROM schedules WHERE next_run_at IS NOT NULL;
