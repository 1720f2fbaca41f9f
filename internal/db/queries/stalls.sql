-- name: MarkRunStalled :one
-- stalled_for stays from one try to the next, while wait_reason is cleared when a try begins.
UPDATE flow_runs SET stalled_since = coalesce(stalled_since, now() - @waited::interval), stalled_for = @stalled_for, wait_reason = @stalled_for
WHERE job_id = @job_id::bigint AND state = 'open' AND (stalled_for <> @stalled_for OR wait_reason <> @stalled_for)
RETURNING item_id;

-- name: UnmarkRunStalled :one
UPDATE flow_runs SET stalled_since = NULL, stalled_for = '', wait_reason = '' WHERE job_id = @job_id::bigint AND state = 'open'
RETURNING item_id;

-- name: NextRunsOfOthers :many
-- The runs that River would take next from a queue, but for those of some parties. There are
-- none while the instance's own queue holds a run that has yet to begin.
SELECT sqlc.embed(r) FROM flow_runs r JOIN river_job j ON j.id = r.job_id
WHERE r.state = 'open' AND j.queue = @queue::text AND j.state::text = 'available' AND r.party <> ALL (@parties::bigint[])
    AND NOT EXISTS (SELECT FROM river_job own WHERE own.queue = @own_queue::text AND own.state::text = 'available')
ORDER BY j.priority, j.scheduled_at, j.id LIMIT @most::int
FOR NO KEY UPDATE OF r SKIP LOCKED;

-- name: StalledRepositories :many
-- A fault with a topic is left out after five waits in a row, since it then has a notice of its own.
SELECT repo.id, repo.name, (array_agg(r.stalled_for ORDER BY r.stalled_since))[1]::text AS stalled_for
FROM flow_runs r JOIN repositories repo ON repo.id = r.party
WHERE r.state = 'open' AND r.stalled_since < now() - @usual::interval AND (r.wait_topic = '' OR r.waits < 5)
GROUP BY repo.id;

-- name: UnservedRepositoriesWithWork :many
SELECT repo.id, repo.name FROM repositories repo
WHERE NOT repo.served AND repo.id IN (
    SELECT w.repo_id FROM flow_runs r JOIN work_items w ON w.id = r.item_id WHERE r.state = 'open' AND w.kind <> 'audit'
);

-- name: UnservedRepositoryName :one
SELECT name FROM repositories WHERE id = $1 AND NOT served;

-- name: StandingNoticesOf :many
SELECT code, subject FROM notices WHERE code = ANY (@codes::text[]) AND cleared_at IS NULL;
