-- name: GetRepository :one
SELECT * FROM repositories WHERE id = $1;

-- name: RepositoryByConfigName :one
SELECT * FROM repositories WHERE config_name = $1;

-- name: SaveRepository :one
INSERT INTO repositories (id, name, config_name) VALUES ($1, $2, $3)
ON CONFLICT (id) DO UPDATE
SET name = excluded.name, config_name = coalesce(nullif(repositories.config_name, ''), excluded.config_name)
RETURNING *;

-- name: ForgetConfigNames :exec
UPDATE repositories SET config_name = '' WHERE config_name <> '' AND config_name <> ALL (@kept::text[]);

-- name: ForgetOwners :exec
DELETE FROM owners WHERE name <> ALL (@kept::text[]);

-- name: PinOwner :one
INSERT INTO owners (name, id) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET id = owners.id RETURNING id;

-- name: SetPolledTo :exec
UPDATE repositories SET polled_to = greatest(polled_to, @polled_to::timestamptz) WHERE id = @id;

-- name: Nominate :exec
-- A refused or deferred label is looked at again only when its issue has changed.
INSERT INTO nominations (repo_id, number, kind, state, updated_at) VALUES ($1, $2, $3, 'new', $4)
ON CONFLICT (repo_id, number, kind) DO UPDATE
SET state = 'new', updated_at = greatest(nominations.updated_at, excluded.updated_at), version = nominations.version + 1
WHERE nominations.state = 'new' OR excluded.updated_at > nominations.updated_at;

-- name: UnattendedNominations :many
-- New ones, and deferred ones whose item has ended since.
SELECT n.* FROM nominations n
WHERE (n.state = 'new' OR n.state = 'deferred' AND NOT EXISTS (
        SELECT FROM work_items w WHERE w.repo_id = n.repo_id AND w.number = n.number AND w.kind = n.kind AND w.active
    ))
    AND NOT EXISTS (
        SELECT FROM flow_runs r
        WHERE r.state = 'open' AND r.key = 'claim-' || n.kind || '-' || n.repo_id || '-' || n.number
    )
ORDER BY n.updated_at, n.number;

-- name: RenominateIssuesOfPullRequests :exec
UPDATE nominations n SET state = 'new', version = n.version + 1
FROM work_items w
WHERE n.repo_id = @repo_id AND n.kind = 'issue' AND n.state = 'behind_pr'
    AND w.repo_id = n.repo_id AND w.number = n.number AND w.kind = 'issue' AND w.pr_number = ANY (@pr_numbers::int[]);

-- name: SettleNomination :exec
-- Unless it was nominated again for a change that the claim has not seen.
UPDATE nominations SET state = @state, updated_at = greatest(updated_at, @seen::timestamptz)
WHERE repo_id = @repo_id AND number = @number AND kind = @kind AND updated_at <= @seen::timestamptz;

-- name: DropNomination :exec
DELETE FROM nominations WHERE repo_id = $1 AND number = $2 AND kind = $3 AND version = $4;

-- name: OpenClaim :execrows
-- An open claim whose run has gone may be taken up again.
INSERT INTO claims (repo_id, label_event_id, run_id) VALUES ($1, $2, $3)
ON CONFLICT (repo_id, label_event_id) DO UPDATE SET run_id = excluded.run_id
WHERE claims.closed_at IS NULL AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.id = claims.run_id AND r.state = 'open');

-- name: CloseClaim :exec
UPDATE claims SET closed_at = now() WHERE repo_id = $1 AND label_event_id = $2;

-- name: NominationsOn :many
SELECT * FROM nominations WHERE repo_id = @repo_id AND number = ANY (@numbers::int[]);
