-- name: ReleaseRestoredRuns :exec
-- Their jobs stayed behind, with the instances that had them.
UPDATE flow_runs SET job_id = NULL, started = false, wake_at = now() WHERE state = 'open' AND job_id IS NOT NULL;

-- name: SummaryDone :many
SELECT i.repo_name, i.number, i.title, i.pr_number, i.reason_code FROM items i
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
SELECT r.name AS repo_name, p.number, p.title, s.standing
FROM item_standings s JOIN work_items i ON i.id = s.item_id
JOIN pull_requests p ON p.repo_id = i.repo_id AND p.number = CASE WHEN i.kind = 'issue' THEN i.pr_number ELSE i.number END
    AND (p.issue_item_id = i.id OR p.bot <> '')
JOIN repositories r ON r.id = p.repo_id
WHERE s.state IN ('ready', 'needs_person') AND s.about_id = 0
ORDER BY p.created_at;

-- name: SummaryStuck :many
SELECT sqlc.embed(i), s.standing FROM item_standings s JOIN items i ON i.id = s.item_id
WHERE s.state = 'needs_person' AND s.about_id = s.item_id AND i.updated_at > now() - @within::interval
ORDER BY i.updated_at DESC;

-- name: SummarySpent :one
SELECT coalesce(sum(cost_usd), 0)::float8 AS cost_usd, count(*) AS runs, coalesce(bool_or(estimated), false)::boolean AS estimated
FROM agent_runs WHERE ended_at > @since::timestamptz;
