-- name: ListItems :many
SELECT sqlc.embed(i),
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.item_id = i.id), 0)::float8 AS cost_usd,
    EXISTS (SELECT FROM agent_runs a WHERE a.item_id = i.id AND a.estimated) AS estimated
FROM items i
WHERE i.id < @before::bigint
    AND (@id::bigint = 0 OR i.id = @id)
    AND (@status::text = '' OR i.status = @status)
    AND (@kind::text = '' OR i.kind = @kind)
    AND (@repo::text = '' OR i.repo_id IN (SELECT r.id FROM repositories r WHERE lower(@repo) IN (lower(r.name), r.config_name)))
    AND (@number::int = 0 OR i.number = @number OR i.pr_number = @number)
ORDER BY i.id DESC LIMIT @page_size::int;

-- name: ListEvents :many
SELECT * FROM work_item_events WHERE item_id = $1 ORDER BY id;

-- name: ListAgentRuns :many
SELECT id, stage, model, version, outcome, message, resumed, refused_hosts, cost_usd, estimated,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, turns, started_at, ended_at
FROM agent_runs WHERE item_id = @item_id::bigint ORDER BY id;

-- name: ListCheckResults :many
SELECT * FROM check_results WHERE item_id = $1 ORDER BY id;

-- name: ItemWaitsFor :one
SELECT wait_reason FROM flow_runs WHERE item_id = @item_id::bigint AND state = 'open' AND job_id IS NULL LIMIT 1;

-- name: ListTranscript :many
SELECT t.*, a.stage FROM transcript_entries t JOIN agent_runs a ON a.id = t.run_id
WHERE a.item_id = @item_id::bigint AND t.id > @after::bigint ORDER BY t.id LIMIT @page_size::int;

-- name: ListApprovals :many
SELECT sqlc.embed(a), i.repo_name, i.number, i.title FROM approval_requests a JOIN items i ON i.id = a.item_id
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
