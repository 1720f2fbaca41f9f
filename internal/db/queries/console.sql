-- name: ReposAtWork :many
SELECT r.id, r.name, r.config_name FROM repositories r
WHERE r.config_name <> '' OR (SELECT true FROM work_items w WHERE w.repo_id = r.id LIMIT 1)
ORDER BY lower(r.name);

-- name: GetNoticeRepo :one
SELECT coalesce(r.id, 0)::bigint AS id, coalesce(r.name, '')::text AS name, coalesce(r.config_name, '')::text AS config_name
FROM notices n LEFT JOIN repositories r ON r.id = n.repo_id WHERE n.id = $1;

-- name: InboxApprovals :many
SELECT a.id, a.kind, a.summary, a.created_at, a.expires_at, i.id AS item_id, i.repo_name, i.number,
    coalesce(CASE WHEN a.kind = 'issue_proposal' THEN a.payload ->> 'title' END, i.title)::text AS title
FROM approval_requests a JOIN items i ON i.id = a.item_id
WHERE a.status = 'pending' AND (@everything::boolean OR i.repo_id = ANY (@repos::bigint[]))
ORDER BY a.id LIMIT @page_size::int;

-- name: InboxStopped :many
-- An item that only repeats the standing of its follow-up is left out.
SELECT i.id, coalesce(i.budget_id, i.id)::bigint AS first_id, i.kind, i.repo_id, i.repo_name, i.number, i.title, i.updated_at, s.standing
FROM item_standings s JOIN items i ON i.id = s.item_id
WHERE s.state = 'needs_person' AND s.about_id = s.item_id AND i.updated_at > now() - @within::interval
    AND (@everything::boolean OR i.repo_id = ANY (@repos::bigint[]))
ORDER BY i.updated_at LIMIT @page_size::int;

-- name: InboxNotices :many
SELECT * FROM notices
WHERE cleared_at IS NULL AND resolved_at IS NULL AND (@everything::boolean OR repo_id = ANY (@repos::bigint[]))
ORDER BY id LIMIT @page_size::int;

-- name: InboxPulls :many
SELECT i.id, i.repo_name, p.number, p.title, p.url, s.standing, coalesce(p.ready_at, p.head_seen_at)::timestamptz AS since
FROM item_standings s JOIN items i ON i.id = s.item_id
JOIN pull_requests p ON p.repo_id = i.repo_id AND p.number = CASE WHEN i.kind = 'issue' THEN i.pr_number ELSE i.number END
    AND (p.issue_item_id = i.id OR p.bot <> '')
WHERE s.state IN ('ready', 'needs_person') AND s.about_id = 0 AND (@everything::boolean OR i.repo_id = ANY (@repos::bigint[]))
ORDER BY since LIMIT @page_size::int;

-- name: WaitingLabels :many
SELECT repo.name AS repo_name, n.number, r.wait_reason, r.created_at AS since
FROM nominations n JOIN repositories repo ON repo.id = n.repo_id
JOIN flow_runs r ON r.key = 'claim-' || n.kind || '-' || n.repo_id || '-' || n.number AND r.state = 'open' AND r.job_id IS NULL
WHERE n.state = 'new' AND (@everything::boolean OR n.repo_id = ANY (@repos::bigint[]))
ORDER BY r.id LIMIT @page_size::int;

-- name: FindJourneys :many
-- The collation folds the case of ASCII alone, several times faster than any other. Other letters are folded only if they are looked for.
SELECT id FROM work_items
WHERE id < @before::bigint AND parent_id IS NULL
    AND (@everything::boolean OR repo_id = ANY (@repos::bigint[]))
    AND (@repo_id::bigint = 0 OR repo_id = @repo_id)
    AND (@repo_name::text = '' OR repo_id IN (
        SELECT r.id FROM repositories r WHERE @repo_name::text IN (lower(r.name), split_part(lower(r.name), '/', 2), r.config_name)
    ))
    AND (@number::int = 0 OR @number IN (number, pr_number))
    AND (cardinality(@states::text[]) = 0 OR id IN (SELECT s.item_id FROM item_standings s WHERE s.state = ANY (@states::text[])))
    AND (cardinality(@patterns::text[]) = 0 OR @or_number::int <> 0 AND @or_number IN (number, pr_number)
        OR lower((CASE WHEN @capitals::text = '' THEN title ELSE translate(title, @capitals::text, @smalls::text) END) COLLATE "C") LIKE ALL (@patterns::text[]))
ORDER BY id DESC LIMIT @page_size::int;

-- name: ListJourneys :many
SELECT i.id, i.kind, i.repo_name, i.number, i.title, i.updated_at, i.pr_number, i.pr_url, s.standing,
    (SELECT p.label FROM item_priorities p WHERE p.item_id = i.id)::text AS priority,
    EXISTS (SELECT FROM follow_ups f WHERE f.item_id = i.id AND f.cause IN ('ci', 'conflict')) AS repair,
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.item_id = i.id OR a.budget_id = i.id), 0)::float8 AS cost_usd
FROM items i LEFT JOIN item_standings s ON s.item_id = i.id
WHERE i.id = ANY (@ids::bigint[]) ORDER BY i.id DESC;

-- name: RelatedItemIDs :many
SELECT id FROM work_items WHERE id = @budget_id OR budget_id = @budget_id;

-- name: ListItemSteps :many
SELECT s.run_id, s.name, s.started_at, s.ended_at, (s.failure IS NOT NULL)::boolean AS failed
FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id = @item_id::bigint ORDER BY s.started_at;

-- name: ItemPulse :one
-- It uses counts and not the highest ids, since a row with a lower id may commit after one with a higher.
WITH family AS (SELECT w.id FROM work_items w WHERE w.id = @item_id::bigint OR w.budget_id = @item_id::bigint)
SELECT concat_ws(' ',
    (SELECT count(*) FROM work_item_events e WHERE e.item_id = ANY (ARRAY(SELECT id FROM family))),
    (SELECT count(s.ended_at) FROM flow_steps s JOIN flow_runs r ON r.id = s.run_id WHERE r.item_id = @item_id::bigint),
    (SELECT (count(*), count(a.ended_at), round(sum(a.cost_usd) * 100)) FROM agent_runs a WHERE a.item_id = @item_id::bigint),
    (SELECT count(*) FROM check_results c WHERE c.item_id = @item_id::bigint),
    (SELECT count(*) FROM steering m WHERE m.listener_id = @item_id::bigint AND m.delivered_at IS NULL),
    (SELECT b.verdict IS NULL FROM item_baselines b WHERE b.item_id = @item_id::bigint),
    (SELECT count(*) FROM approval_requests a WHERE a.item_id = @item_id::bigint AND a.status = 'pending'),
    (SELECT (p.head_sha, p.ci, p.ci_sha, p.ci_checks, p.reviewed_sha) FROM pull_requests p WHERE p.issue_item_id = @item_id::bigint LIMIT 1),
    (SELECT sum(hashtext(s.standing::text)) FROM item_standings s WHERE s.item_id = ANY (ARRAY(SELECT id FROM family)))
)::text;

-- name: OverallPulse :one
WITH newest AS (SELECT max(id) AS id FROM work_item_events)
SELECT concat_ws(' ',
    (SELECT (max(e.id), count(*)) FROM work_item_events e WHERE e.id > (SELECT id - 200 FROM newest)),
    (SELECT (max(id), count(*)) FROM approval_requests WHERE status = 'pending'),
    (SELECT (max(id), count(*)) FROM notices WHERE cleared_at IS NULL AND resolved_at IS NULL),
    (SELECT (max(id), count(*)) FROM agent_runs WHERE ended_at IS NULL),
    (SELECT (max(id), count(*), max(until)) FROM pauses WHERE NOT released),
    (SELECT count(*) FROM nominations n JOIN flow_runs r ON r.key = 'claim-' || n.kind || '-' || n.repo_id || '-' || n.number
        WHERE n.state = 'new' AND r.state = 'open' AND r.job_id IS NULL),
    (SELECT sum(hashtext(item_id || standing::text)) FROM item_standings
        WHERE state IN ('working', 'waiting', 'ready') OR state = 'needs_person' AND about_id = 0)
)::text;

-- name: SystemPulse :one
SELECT concat_ws(' ',
    (SELECT (max(s.last_run_at), count(r.id)) FROM schedules s LEFT JOIN flow_runs r ON r.key = 'schedule-' || s.name AND r.state = 'open'),
    (SELECT (max(started_at), count(*)) FROM instances),
    (SELECT max(last_at) FROM job_failures)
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

-- name: FixOfCommit :one
SELECT w.id FROM work_items w JOIN item_commits c ON c.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = @number AND c.sha = @sha ORDER BY w.id DESC LIMIT 1;
