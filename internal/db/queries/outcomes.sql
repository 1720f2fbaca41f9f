-- name: SavePullOutcome :exec
INSERT INTO pull_outcomes AS o (repo_id, number, closed_at, merged, helped, verified, proven, model, cost_usd)
SELECT w.repo_id, @number::int, sqlc.narg(closed_at)::timestamptz, @merged::boolean, @helped::boolean,
    c.verdict ->> 'result' = 'passed',
    CASE WHEN c.verdict IS NOT NULL THEN coalesce(c.verdict -> 'proof' ->> 'result', '') = 'proven' END,
    coalesce((SELECT a.model FROM agent_runs a WHERE a.item_id = w.id ORDER BY a.stage = 'implement' DESC, a.id DESC LIMIT 1), ''),
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.budget_id = coalesce(w.budget_id, w.id)), 0)
FROM work_items w LEFT JOIN item_commits c ON c.item_id = w.id WHERE w.id = @item_id
ON CONFLICT (repo_id, number) DO UPDATE
SET closed_at = excluded.closed_at, merged = excluded.merged, helped = coalesce(o.helped, false) OR excluded.helped,
    verified = excluded.verified, proven = excluded.proven, model = excluded.model, cost_usd = excluded.cost_usd;

-- name: SumPullOutcomes :many
WITH sums AS (
    SELECT o.repo_id, o.model, count(*) AS closed, count(*) FILTER (WHERE o.merged) AS merged,
        count(o.helped) AS watched, count(*) FILTER (WHERE o.merged AND NOT o.helped) AS unaided,
        count(o.verified) AS judged, count(*) FILTER (WHERE o.verified) AS verified, count(*) FILTER (WHERE o.proven) AS proven,
        sum(o.cost_usd)::float8 AS cost_usd
    FROM pull_outcomes o WHERE o.closed_at >= @since::timestamptz GROUP BY o.repo_id, o.model
)
SELECT r.name AS repo, s.model, s.closed, s.merged, s.watched, s.unaided, s.judged, s.verified, s.proven, s.cost_usd
FROM sums s JOIN repositories r ON r.id = s.repo_id;
