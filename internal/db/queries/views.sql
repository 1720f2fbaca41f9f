-- name: ListItems :many
SELECT sqlc.embed(i), s.standing,
    (SELECT p.label FROM item_priorities p WHERE p.item_id = i.id)::text AS priority,
    EXISTS (SELECT FROM follow_ups f WHERE f.item_id = i.id AND f.cause IN ('ci', 'conflict')) AS repair,
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.item_id = i.id), 0)::float8 AS cost_usd,
    EXISTS (SELECT FROM agent_runs a WHERE a.item_id = i.id AND a.estimated) AS estimated
FROM items i LEFT JOIN item_standings s ON s.item_id = i.id
WHERE i.id < @before::bigint
    AND (@id::bigint = 0 OR i.id = @id)
    AND (@status::text = '' OR i.status = @status)
    AND (@standing::text = '' OR s.state = @standing)
    AND (@kind::text = '' OR i.kind = @kind)
    AND (@repo::text = '' OR i.repo_id IN (SELECT r.id FROM repositories r WHERE lower(@repo) IN (lower(r.name), r.config_name)))
    AND (@number::int = 0 OR i.number = @number OR i.pr_number = @number)
ORDER BY i.id DESC LIMIT @page_size::int;

-- name: ListEvents :many
SELECT * FROM work_item_events WHERE item_id = $1 ORDER BY id;

-- name: ListAgentRuns :many
SELECT id, flow_run_id, stage, step, agent, model, version, outcome, message, resumed, refused_hosts, cost_usd, estimated,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, turns, started_at, ended_at
FROM agent_runs WHERE item_id = @item_id::bigint ORDER BY id;

-- name: ListCheckResults :many
SELECT * FROM check_results WHERE item_id = $1 ORDER BY id;

-- name: ItemWaitsFor :one
SELECT wait_reason FROM flow_runs WHERE item_id = @item_id::bigint AND state = 'open' AND (job_id IS NULL OR started) LIMIT 1;

-- name: ListTranscript :many
SELECT t.*, a.stage, a.agent, a.model, (t.id = (SELECT min(f.id) FROM transcript_entries f WHERE f.run_id = t.run_id))::boolean AS opens_run
FROM transcript_entries t JOIN agent_runs a ON a.id = t.run_id
WHERE a.item_id = @item_id::bigint AND t.id > @after::bigint AND t.id < @before::bigint
ORDER BY CASE WHEN @newest::boolean THEN -t.id ELSE t.id END LIMIT @page_size::int;

-- name: ListApprovals :many
SELECT sqlc.embed(a), i.repo_name, i.number, i.title, b.verdict, (b.item_id IS NOT NULL AND b.verdict IS NULL)::boolean AS baseline_pending
FROM approval_requests a JOIN items i ON i.id = a.item_id
LEFT JOIN item_baselines b ON b.item_id = a.item_id AND a.kind = 'requirements' AND a.status = 'pending'
WHERE a.id < @before::bigint
    AND (@id::bigint = 0 OR a.id = @id)
    AND (@item_id::bigint = 0 OR a.item_id = @item_id)
    AND (@status::text = '' OR a.status = @status)
    AND (@repo::text = '' OR i.repo_id IN (SELECT r.id FROM repositories r WHERE lower(@repo) IN (lower(r.name), r.config_name)))
    AND (@number::int = 0 OR i.number = @number OR i.pr_number = @number)
ORDER BY a.id DESC LIMIT @page_size::int;

-- name: ListNotices :many
SELECT * FROM notices WHERE id < @before::bigint AND cleared_at IS NULL AND resolved_at IS NULL
ORDER BY id DESC LIMIT @page_size::int;

-- name: ListCosts :many
-- A run counts for the day on which it started, as it does for the daily budget. Each of the days begins at its midnight.
WITH sums AS MATERIALIZED (
    SELECT (@days::text[])[width_bucket(a.started_at, @midnights::timestamptz[])] AS day, a.repo_id, a.stage, a.model,
        sum(a.cost_usd) AS cost_usd, bool_or(a.estimated) AS estimated, count(*) AS runs,
        sum(a.input_tokens) AS input, sum(a.output_tokens) AS output,
        sum(a.cache_read_tokens) AS cache_read, sum(a.cache_write_tokens) AS cache_write
    FROM agent_runs a WHERE a.started_at >= @since::timestamptz
    GROUP BY 1, 2, 3, 4
)
SELECT
    CASE
        WHEN s.day IS NOT NULL THEN 'day' WHEN s.stage IS NOT NULL THEN 'stage' WHEN s.model IS NOT NULL THEN 'model' ELSE 'repo'
    END::text AS dimension,
    coalesce(s.day, s.stage, s.model, r.name, '')::text AS name,
    sum(s.cost_usd)::float8 AS cost_usd, bool_or(s.estimated)::boolean AS estimated, sum(s.runs)::bigint AS runs,
    sum(s.input)::bigint AS input_tokens, sum(s.output)::bigint AS output_tokens,
    sum(s.cache_read)::bigint AS cache_read_tokens, sum(s.cache_write)::bigint AS cache_write_tokens
FROM sums s LEFT JOIN repositories r ON r.id = s.repo_id
GROUP BY GROUPING SETS ((s.day), (r.name), (s.stage), (s.model))
ORDER BY s.day DESC, 3 DESC, 2;

-- name: ItemPull :one
SELECT p.number, p.url, p.state, p.standing, p.ready, p.stuck, p.ci, p.ci_sha, p.ci_checks
FROM work_items w JOIN pull_requests p ON p.repo_id = w.repo_id AND p.number = CASE WHEN w.kind = 'issue' THEN w.pr_number ELSE w.number END
WHERE w.id = $1;
