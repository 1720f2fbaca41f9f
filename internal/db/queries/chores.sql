-- name: DropChoreSchedules :many
-- Only the name of a workflow's schedule has a dot.
WITH dropped AS (DELETE FROM schedules s WHERE s.name LIKE '%.%' AND s.name <> ALL (@kept::text[]) RETURNING s.name),
    thawed AS (DELETE FROM pauses WHERE kind = 'freeze' AND scope IN (SELECT d.name FROM dropped d))
SELECT name FROM dropped;

-- name: SetLastSkip :exec
UPDATE schedules SET last_skip = $2 WHERE name = $1;

-- name: RepositoryOfPerRepoKey :one
SELECT r.* FROM repositories r JOIN per_repo_keys k ON k.repo_id = r.id WHERE k.name = $1;

-- name: LastChore :one
SELECT * FROM submissions WHERE scheduled AND repo_id = $1 AND workflow = $2 ORDER BY id DESC LIMIT 1;

-- name: PartsOfIssue :many
SELECT number FROM issue_parts WHERE repo_id = $1 AND whole_number = $2 ORDER BY number;

-- name: HasOpenPull :one
-- Of any cycle of an issue. One that is not tracked yet has only just been opened.
SELECT EXISTS (
    SELECT FROM work_items w LEFT JOIN pull_requests p ON p.repo_id = w.repo_id AND p.number = w.pr_number
    WHERE w.repo_id = @repo_id::bigint AND w.number = @number AND w.kind = 'issue' AND w.pr_number <> 0 AND coalesce(p.state, 'open') = 'open'
);

-- name: ChoresToClose :many
-- Those that ended well without a pull request, and whose issue nobody has started again.
SELECT s.id, w.id AS item_id, s.repo_id FROM submissions s JOIN work_items w ON w.id = s.item_id
WHERE s.scheduled AND NOT s.closing AND w.status = 'approved' AND w.reason_code IN ('done', 'answered')
    AND NOT EXISTS (SELECT FROM work_items later WHERE later.repo_id = w.repo_id AND later.number = w.number AND later.id > w.id);

-- name: BeginClosingChore :execrows
UPDATE submissions SET closing = true WHERE id = $1 AND NOT closing;
