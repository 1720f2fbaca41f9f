-- name: TrackDependencyUpdate :exec
-- The first look confirms it. A row that exists is changed only by a caller that has seen the whole pull request.
INSERT INTO pull_requests (repo_id, number, bot, title, url) VALUES (@repo_id, @number, @bot, '', '')
ON CONFLICT (repo_id, number) DO UPDATE SET bot = excluded.bot, due_at = now(), confirmed = false, nudges = pull_requests.nudges + 1
WHERE @certain::boolean AND pull_requests.bot = '' AND pull_requests.issue_item_id IS NULL;

-- name: BotsWithOpenPulls :many
SELECT DISTINCT bot FROM pull_requests WHERE state = 'open' AND bot <> '';

-- name: LookAtPullsOfBot :exec
UPDATE pull_requests SET due_at = now() WHERE state = 'open' AND bot <> '' AND bot = @bot AND (due_at IS NULL OR due_at > now());

-- name: RepositoriesToSearch :many
SELECT id, name FROM repositories WHERE served ORDER BY id;

-- name: LockDependencyTurn :exec
SELECT pg_advisory_xact_lock(hashtextextended('factory dependency updates', 0));

-- name: WorkUnderWay :many
-- The active items that are at work, and those on dependency updates that wait for something other than a person.
SELECT coalesce(w.repo_id, 0)::bigint AS repo_id, (s.state = 'working')::boolean AS working, coalesce(p.bot <> '', false)::boolean AS by_bot
FROM work_items w JOIN item_standings s ON s.item_id = w.id
LEFT JOIN pull_requests p ON p.repo_id = w.repo_id AND p.number = w.number
WHERE w.active AND (s.state = 'working' OR s.state = 'waiting' AND p.bot <> '' AND NOT EXISTS (
    SELECT FROM paused_pulls h WHERE h.repo_id = w.repo_id AND h.number = w.number
));

-- name: SpentSince :one
SELECT coalesce(sum(cost_usd), 0)::float8 FROM agent_runs WHERE started_at >= @since::timestamptz;

-- name: CallNextDependencyUpdate :exec
-- One that has been reviewed is finished before another is begun.
UPDATE pull_requests SET due_at = now() WHERE (repo_id, number) = (
    SELECT p.repo_id, p.number FROM pull_requests p JOIN repositories r ON r.id = p.repo_id AND r.served
    WHERE p.state = 'open' AND p.bot <> '' AND p.readiness->'blockers'->0->>'code' = 'awaits_turn' AND p.due_at > now()
        AND p.repo_id <> ALL (coalesce(@held::bigint[], '{}'))
    ORDER BY p.reviewed_sha = '', p.created_at, p.number LIMIT 1
);

-- name: LeadingItemOfPull :one
SELECT * FROM items WHERE repo_id = @repo_id::bigint AND number = @number AND parent_id IS NULL ORDER BY id DESC LIMIT 1;
