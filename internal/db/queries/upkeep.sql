-- name: ReleaseRestoredRuns :exec
-- Their jobs stayed behind, with the instances that had them.
UPDATE flow_runs SET job_id = NULL, started = false, wake_at = now() WHERE state = 'open' AND job_id IS NOT NULL;

-- name: SummaryDone :many
SELECT i.repo_name, i.number, i.title, i.pr_number FROM items i
WHERE NOT i.active AND i.updated_at > @since AND i.kind = 'issue' AND i.status IN ('pr_open', 'approved')
ORDER BY i.updated_at DESC;

-- name: SummaryCounts :one
SELECT
    (SELECT count(*) FROM pull_requests WHERE issue_item_id IS NOT NULL AND merged_at > @since::timestamptz) AS merged,
    (SELECT count(*) FROM work_items WHERE NOT active AND updated_at > @since::timestamptz AND kind = 'pr_review' AND status = 'reviewed') AS reviews,
    (SELECT count(*) FROM work_items WHERE NOT active AND updated_at > @since::timestamptz AND status = 'rereview_requested') AS fixes,
    (SELECT count(*) FROM work_items WHERE active AND status <> 'awaiting_approval') AS working;

-- name: SummaryWaiting :many
SELECT sqlc.embed(i), a.id, a.kind FROM approval_requests a JOIN items i ON i.id = a.item_id
WHERE a.status = 'pending' ORDER BY a.expires_at;

-- name: SummaryOpenPulls :many
SELECT r.name AS repo_name, p.number, p.title, p.standing, p.stuck, p.readiness FROM pull_requests p JOIN repositories r ON r.id = p.repo_id
WHERE p.state = 'open' AND p.issue_item_id IS NOT NULL AND (p.readiness->>'state' IN ('ready_to_merge', 'ready_for_review') OR p.stuck <> '')
ORDER BY p.created_at;

-- name: SummaryStuck :many
-- Stopped items that nothing has taken the place of, apart from those that a pull request speaks for.
SELECT i.* FROM items i
WHERE i.status IN ('failed', 'needs_human', 'blocked', 'expired') AND i.updated_at > now() - @within::interval
    AND NOT EXISTS (
        SELECT FROM work_items n WHERE n.repo_id IS NOT DISTINCT FROM i.repo_id AND n.number = i.number AND n.kind = i.kind AND n.id > i.id
    )
    AND NOT EXISTS (
        SELECT FROM pull_requests p WHERE p.repo_id = i.repo_id AND p.number = i.number
            AND (p.state <> 'open' OR p.issue_item_id IS NOT NULL AND p.stuck <> '')
    )
ORDER BY i.updated_at DESC;

-- name: SummarySpent :one
SELECT coalesce(sum(cost_usd), 0)::float8 AS cost_usd, count(*) AS runs, coalesce(bool_or(estimated), false)::boolean AS estimated
FROM agent_runs WHERE ended_at > @since::timestamptz;
