-- name: AuditPeriod :one
-- From the last audit, or from as far back as records are kept, until now.
SELECT greatest(max(until), now() - @retention::interval)::timestamptz AS since, now()::timestamptz AS until FROM audit_reports;

-- name: AnythingToAudit :one
SELECT EXISTS (
    SELECT FROM work_items w WHERE w.kind <> 'audit' AND w.updated_at > @since::timestamptz
    UNION ALL
    SELECT FROM pull_requests p WHERE p.issue_item_id IS NOT NULL AND p.closed_at > @since::timestamptz
);

-- name: ActiveAudit :one
SELECT id FROM work_items WHERE active AND kind = 'audit';

-- name: OnlyServedRepository :one
SELECT * FROM repositories WHERE served AND (SELECT count(*) FROM repositories WHERE served) = 1;

-- name: AuditCosts :many
SELECT r.name AS repo, a.stage, a.model, count(*) AS runs, count(*) FILTER (WHERE a.outcome <> 'done') AS unfinished,
    sum(a.cost_usd)::float8 AS cost_usd, max(a.cost_usd)::float8 AS most_usd, avg(a.turns)::float8 AS turns
FROM agent_runs a JOIN repositories r ON r.id = a.repo_id
WHERE a.started_at > @since AND a.ended_at IS NOT NULL
GROUP BY r.name, a.stage, a.model ORDER BY 6 DESC LIMIT @most::int;

-- name: AuditOutcomes :many
SELECT repo_name AS repo, kind, status, reason_code, count(*) AS items, avg(attempt)::float8 AS attempts
FROM items WHERE kind <> 'audit' AND updated_at > @since
GROUP BY repo_name, kind, status, reason_code ORDER BY 5 DESC, 1, 2, 3 LIMIT @most::int;

-- name: AuditPulls :many
SELECT r.name AS repo,
    count(*) FILTER (WHERE p.state = 'merged') AS merged, count(*) FILTER (WHERE p.state = 'closed') AS closed,
    count(*) FILTER (WHERE p.state = 'open') AS still_open, count(*) FILTER (WHERE p.state = 'open' AND p.stuck <> '') AS stuck,
    sum(p.fix_rounds)::bigint AS fixes, sum(p.ci_rounds)::bigint AS ci_repairs, sum(p.conflict_rounds)::bigint AS conflicts
FROM pull_requests p JOIN repositories r ON r.id = p.repo_id
WHERE p.issue_item_id IS NOT NULL AND (p.state = 'open' OR p.closed_at > @since::timestamptz)
GROUP BY r.name ORDER BY count(*) DESC LIMIT @most::int;

-- name: AuditSkippedFindings :many
-- Those that a person dismissed, or merged the pull request over.
SELECT r.name AS repo, v.pr_number, f.path, f.severity, f.state, f.message
FROM review_findings f JOIN reviews v ON v.id = f.review_id JOIN repositories r ON r.id = v.repo_id
    LEFT JOIN pull_requests p ON p.repo_id = v.repo_id AND p.number = v.pr_number
WHERE f.state = 'open' AND p.merged_at > @since::timestamptz
    OR f.state = 'dismissed' AND EXISTS (
        SELECT FROM reviews l WHERE l.repo_id = v.repo_id AND l.pr_number = v.pr_number AND l.created_at > @since::timestamptz
    )
ORDER BY f.id DESC LIMIT @most::int;

-- name: AuditRejections :many
SELECT i.repo_name AS repo, i.number, i.title, a.kind, a.note
FROM approval_requests a JOIN items i ON i.id = a.item_id
WHERE a.status = 'rejected' AND a.decided_at > @since::timestamptz AND i.kind <> 'audit'
ORDER BY a.id DESC LIMIT @most::int;

-- name: AuditStops :many
SELECT i.repo_name AS repo, i.number, i.kind, e.to_status, e.message
FROM work_item_events e JOIN items i ON i.id = e.item_id
WHERE e.at > @since AND e.to_status IN ('failed', 'needs_human', 'blocked', 'expired') AND i.kind <> 'audit'
ORDER BY e.id DESC LIMIT @most::int;

-- name: AuditFailedCommands :many
SELECT i.repo_name AS repo, c.purpose, c.command, count(*) AS runs, count(*) FILTER (WHERE NOT c.passed) AS failed
FROM check_results c JOIN items i ON i.id = c.item_id
WHERE c.at > @since AND c.purpose <> 'proof' -- those are meant to fail
GROUP BY i.repo_name, c.purpose, c.command HAVING NOT bool_and(c.passed) ORDER BY 5 DESC LIMIT @most::int;

-- name: AuditJobFailures :many
SELECT flow, message, sum(count)::bigint AS times FROM job_failures
WHERE last_at > @since AND item_id IS NULL
GROUP BY flow, message ORDER BY 3 DESC LIMIT @most::int;

-- name: EarlierAuditProposals :many
SELECT a.summary, a.status, a.note FROM approval_requests a JOIN work_items w ON w.id = a.item_id
WHERE w.kind = 'audit' ORDER BY a.id DESC LIMIT @most::int;

-- name: SaveAuditReport :exec
INSERT INTO audit_reports (item_id, since, until, summary, markdown, proposals, unfiled) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: ListAuditReports :many
SELECT sqlc.embed(r),
    (SELECT coalesce(sum(a.cost_usd), 0) FROM agent_runs a WHERE a.item_id = r.item_id)::float8 AS cost_usd,
    EXISTS (SELECT FROM agent_runs a WHERE a.item_id = r.item_id AND a.estimated) AS estimated,
    ARRAY (SELECT q.id FROM approval_requests q WHERE q.item_id = r.item_id ORDER BY q.id)::bigint[] AS approvals,
    ARRAY (SELECT q.status FROM approval_requests q WHERE q.item_id = r.item_id ORDER BY q.id)::text[] AS approval_statuses
FROM audit_reports r WHERE r.item_id < @before ORDER BY r.item_id DESC LIMIT @page_size::int;
