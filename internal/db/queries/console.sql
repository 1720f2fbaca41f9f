-- name: InsertConsoleKey :exec
INSERT INTO console_keys (hash, kind, name, login, expires_at) VALUES (@hash, @kind, @name, @login, now() + @life::interval);

-- name: GetConsoleKey :one
SELECT * FROM console_keys WHERE hash = $1 AND kind = $2 AND expires_at > now();

-- name: TakeConsoleKey :one
DELETE FROM console_keys WHERE hash = $1 AND kind = $2 AND expires_at > now() RETURNING *;

-- name: DeleteExpiredConsoleKeys :exec
DELETE FROM console_keys WHERE expires_at <= now();

-- name: ReposAtWork :many
SELECT r.id, r.name, r.config_name FROM repositories r
WHERE r.config_name <> '' OR (SELECT true FROM work_items w WHERE w.repo_id = r.id LIMIT 1)
ORDER BY lower(r.name);

-- name: GetNoticeRepo :one
SELECT coalesce(r.id, 0)::bigint AS id, coalesce(r.name, '')::text AS name, coalesce(r.config_name, '')::text AS config_name
FROM notices n LEFT JOIN repositories r ON r.id = n.repo_id WHERE n.id = $1;

-- name: InboxApprovals :many
SELECT a.id, a.kind, a.summary, a.created_at, a.expires_at, i.id AS item_id, i.repo_name, i.number, i.title
FROM approval_requests a JOIN items i ON i.id = a.item_id
WHERE a.status = 'pending' AND (@everything::boolean OR i.repo_id = ANY (@repos::bigint[]))
ORDER BY a.id LIMIT @page_size::int;

-- name: InboxStopped :many
-- Leaves out what a newer item has replaced, and what was stopped on a pull request that has since been closed.
SELECT i.id, i.kind, i.repo_id, i.repo_name, i.number, i.title, i.status, i.reason_message, i.updated_at FROM items i
WHERE i.status IN ('failed', 'needs_human', 'blocked', 'expired') AND i.updated_at > now() - @within::interval
    AND (@everything::boolean OR i.repo_id = ANY (@repos::bigint[]))
    AND (SELECT true FROM work_items n WHERE n.repo_id = i.repo_id AND n.number = i.number AND n.id > i.id AND n.kind = i.kind LIMIT 1) IS NULL
    AND (SELECT p.state = 'open' FROM pull_requests p WHERE p.repo_id = i.repo_id AND p.number = i.number) IS NOT FALSE
ORDER BY i.updated_at LIMIT @page_size::int;

-- name: InboxNotices :many
SELECT * FROM notices
WHERE cleared_at IS NULL AND resolved_at IS NULL AND (@everything::boolean OR repo_id = ANY (@repos::bigint[]))
ORDER BY id LIMIT @page_size::int;

-- name: InboxPulls :many
SELECT p.number, p.title, p.url, p.standing, p.stuck, p.issue_item_id, r.name AS repo_name,
    coalesce(p.ready_at, p.head_seen_at)::timestamptz AS since
FROM pull_requests p JOIN repositories r ON r.id = p.repo_id
WHERE p.state = 'open' AND (p.ready OR p.stuck <> '') AND p.issue_item_id IS NOT NULL
    AND (@everything::boolean OR p.repo_id = ANY (@repos::bigint[]))
ORDER BY since LIMIT @page_size::int;

-- name: FindJourneys :many
-- The collation folds the case of ASCII alone, several times faster than any other.
SELECT id FROM work_items
WHERE id < @before::bigint
    AND (@everything::boolean OR repo_id = ANY (@repos::bigint[]))
    AND (@repo_id::bigint = 0 OR repo_id = @repo_id)
    AND (status = ANY (@statuses::text[]) OR @any_status::boolean AND parent_id IS NULL)
    AND (@search::text = '' OR strpos(lower(title COLLATE "C"), lower((@search::text) COLLATE "C")) > 0
        OR @number::int <> 0 AND @number IN (number, pr_number))
ORDER BY id DESC LIMIT @page_size::int;

-- name: ListJourneys :many
SELECT i.id, i.kind, i.repo_name, i.number, i.title, i.status, i.updated_at,
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.item_id = i.id OR a.budget_id = i.id), 0)::float8 AS cost_usd,
    coalesce((SELECT f.status FROM work_items f WHERE f.budget_id = i.id ORDER BY f.id + 0 DESC LIMIT 1), '')::text AS follow_up,
    i.pr_number, i.pr_url, coalesce(p.state, '')::text AS pr_state, coalesce(p.standing, '')::text AS standing,
    coalesce(p.ready, false)::boolean AS ready, coalesce(p.stuck <> '', false)::boolean AS stuck
FROM items i LEFT JOIN pull_requests p ON p.issue_item_id = i.id
WHERE i.id = ANY (@ids::bigint[]) ORDER BY i.id DESC;

-- name: RelatedItemIDs :many
SELECT id FROM work_items WHERE id = @budget_id OR budget_id = @budget_id;

-- name: ListItemSteps :many
SELECT s.run_id, s.name, s.started_at, s.ended_at, s.tries, (s.failure IS NOT NULL)::boolean AS failed
FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id = @item_id::bigint ORDER BY s.started_at;

-- name: ItemPulse :one
-- Counts, since a row with a lower id may commit after one with a higher.
WITH family AS (SELECT w.id FROM work_items w WHERE w.id = @item_id::bigint OR w.budget_id = @item_id::bigint)
SELECT concat_ws(' ',
    (SELECT count(*) FROM work_item_events e WHERE e.item_id = ANY (ARRAY(SELECT id FROM family))),
    (SELECT count(s.ended_at) FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id = @item_id::bigint),
    (SELECT string_agg(r.wait_reason, '') FROM flow_runs r WHERE r.item_id = @item_id::bigint AND r.state = 'open' AND r.job_id IS NULL),
    (SELECT (count(*), count(a.ended_at), round(sum(a.cost_usd) * 100)) FROM agent_runs a WHERE a.item_id = @item_id::bigint),
    (SELECT count(*) FROM check_results c WHERE c.item_id = @item_id::bigint),
    (SELECT b.verdict IS NULL FROM item_baselines b WHERE b.item_id = @item_id::bigint),
    (SELECT count(*) FROM approval_requests a WHERE a.item_id = @item_id::bigint AND a.status = 'pending'),
    (SELECT string_agg(p.state || p.standing, '') FROM pull_requests p WHERE p.issue_item_id = @item_id::bigint)
)::text;

-- name: OverallPulse :one
WITH newest AS (SELECT max(id) AS id FROM work_item_events)
SELECT concat_ws(' ',
    (SELECT (max(e.id), count(*)) FROM work_item_events e WHERE e.id > (SELECT id - 200 FROM newest)),
    (SELECT (max(id), count(*)) FROM approval_requests WHERE status = 'pending'),
    (SELECT (max(id), count(*)) FROM notices WHERE cleared_at IS NULL AND resolved_at IS NULL),
    (SELECT (max(id), count(*)) FROM agent_runs WHERE ended_at IS NULL),
    (SELECT (max(id), count(*)) FROM pauses),
    (SELECT count(*) FROM pull_requests WHERE state = 'open' AND (ready OR stuck <> ''))
)::text;

-- name: ItemCostSoFar :one
SELECT coalesce(sum(cost_usd), 0)::float8 FROM agent_runs WHERE item_id = @item_id::bigint;

-- name: DraftNumber :one
-- The key of a request for requirements ends in its attempt.
SELECT coalesce(substring(key FROM '\d{1,9}$')::int, 0)::int FROM approval_requests WHERE id = $1;

-- name: ListInstanceStates :many
SELECT i.id, i.host, i.version, i.slots, i.sandbox, i.started_at, (i.heartbeat_at < now() - @expiry::interval)::boolean AS silent,
    (SELECT count(*) FROM agent_runs a WHERE a.ended_at IS NULL AND a.instance_id = i.id)::int AS busy
FROM instances i ORDER BY i.started_at;

-- name: ListRecentFailures :many
SELECT id, flow, item_id, step, message, count, last_at FROM job_failures ORDER BY last_at DESC LIMIT @page_size::int;

-- name: DraftVerdicts :one
SELECT count(*) FILTER (WHERE status = 'approved')::int AS approved, count(*)::int AS decided
FROM approval_requests WHERE kind = 'requirements' AND decided_at >= @since::timestamptz;

-- name: PullFigures :one
SELECT count(*)::int AS merged,
    coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY p.merged_at - w.created_at), '0')::interval AS lead_time
FROM pull_requests p JOIN work_items w ON w.id = p.issue_item_id WHERE p.merged_at >= @since::timestamptz;
