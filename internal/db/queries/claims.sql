-- name: GetRepository :one
SELECT * FROM repositories WHERE id = $1;

-- name: RepositoryByConfigName :one
SELECT * FROM repositories WHERE config_name = $1;

-- name: SaveRepository :one
INSERT INTO repositories (id, name, config_name) VALUES ($1, $2, $3)
ON CONFLICT (id) DO UPDATE
SET name = excluded.name, config_name = coalesce(nullif(repositories.config_name, ''), excluded.config_name)
RETURNING *;

-- name: ServedRepositoryByName :one
SELECT * FROM repositories WHERE served AND lower(@name::text) IN (lower(name), lower(config_name))
ORDER BY lower(config_name) = lower(@name::text) DESC LIMIT 1;

-- name: RepositoryServed :one
SELECT EXISTS (SELECT FROM repositories WHERE id = $1 AND served);

-- name: NamedRepositories :many
SELECT * FROM repositories WHERE config_name = ANY (@names::text[]);

-- name: SaveListedRepositories :many
-- Rows that would not change are left alone.
WITH listed AS (SELECT unnest(@ids::bigint[]) AS id, unnest(@names::text[]) AS name),
dropped AS (UPDATE repositories SET listed_by = '' WHERE listed_by = @owner::text AND id <> ALL (@ids::bigint[])),
saved AS (
    INSERT INTO repositories (id, name, listed_by)
    SELECT l.id, l.name, @owner::text FROM listed l
    WHERE NOT EXISTS (SELECT FROM repositories r WHERE r.id = l.id AND r.name = l.name AND r.listed_by = @owner::text)
    ON CONFLICT (id) DO UPDATE SET name = excluded.name, listed_by = excluded.listed_by
)
SELECT l.id::bigint AS id, l.name::text AS name, coalesce(r.config_name, '')::text AS config_name FROM listed l LEFT JOIN repositories r ON r.id = l.id;

-- name: ForgetConfigNames :exec
UPDATE repositories SET config_name = '' WHERE config_name <> '' AND config_name <> ALL (@kept::text[]);

-- name: ForgetListings :exec
UPDATE repositories SET listed_by = '' WHERE listed_by <> '' AND listed_by <> ALL (@kept::text[]);

-- name: ForgetOwners :exec
DELETE FROM owners WHERE name <> ALL (@kept::text[]);

-- name: PinOwner :one
INSERT INTO owners (name, id) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET id = owners.id RETURNING id;

-- name: SetPolledTo :exec
UPDATE repositories SET polled_to = greatest(polled_to, @polled_to::timestamptz) WHERE id = @id;

-- name: OwnerPolledTo :one
SELECT polled_to FROM owner_listings WHERE owner_id = $1;

-- name: SetOwnerPolledTo :exec
INSERT INTO owner_listings (owner_id, polled_to) VALUES ($1, $2)
ON CONFLICT (owner_id) DO UPDATE SET polled_to = greatest(owner_listings.polled_to, excluded.polled_to);

-- name: RunTimes :one
SELECT created_at, now()::timestamptz AS now FROM flow_runs WHERE id = $1;

-- name: BusyRepositories :many
-- Those in which a closing or a push would change what factory does.
SELECT repo_id::bigint FROM work_items WHERE active AND repo_id IS NOT NULL
UNION SELECT repo_id FROM nominations
UNION SELECT w.repo_id FROM work_items w JOIN item_standings s ON s.item_id = w.id AND s.state = 'needs_person'
    WHERE w.status IN ('failed', 'needs_human', 'blocked', 'expired') AND w.updated_at > now() - interval '14 days' AND w.repo_id IS NOT NULL
UNION SELECT repo_id FROM pull_requests WHERE state = 'open';

-- name: ActiveItemsAfter :many
SELECT w.id, w.number, r.id AS repo_id, r.name AS repo_name FROM work_items w JOIN repositories r ON r.id = w.repo_id
WHERE w.active AND w.kind <> 'audit' AND r.served AND w.id > @after ORDER BY w.id LIMIT @most::int;

-- name: Nominate :exec
-- A refused or deferred label is looked at again only when its issue has changed.
INSERT INTO nominations (repo_id, number, kind, state, updated_at) VALUES ($1, $2, $3, 'new', $4)
ON CONFLICT (repo_id, number, kind) DO UPDATE
SET state = 'new', updated_at = greatest(nominations.updated_at, excluded.updated_at), version = nominations.version + 1
WHERE nominations.state = 'new' OR excluded.updated_at > nominations.updated_at;

-- name: UnattendedNominations :many
-- New ones, and deferred ones whose item has ended since. Repositories take turns, and none
-- has more than 25 claims of a kind open, so that a flood of labels cannot spend the quota at once.
-- Each priority label has 25 of its own, so that it neither waits for the rest nor shuts them out.
WITH due AS (
    SELECT n.repo_id, n.number, n.kind, r.id IS NOT NULL AS attended, listed.rank,
        row_number() OVER (PARTITION BY n.repo_id, n.kind, listed.rank ORDER BY r.id IS NULL, n.updated_at, n.number) AS turn
    FROM nominations n
    JOIN repositories repo ON repo.id = n.repo_id AND repo.served
    LEFT JOIN priorities p ON p.repo_id = n.repo_id AND p.number = n.number
    CROSS JOIN LATERAL (SELECT array_position(ARRAY(SELECT lower(unnest(@priority_labels::text[]))), lower(p.label)) AS rank) listed
    LEFT JOIN flow_runs r ON r.state = 'open' AND r.key = 'claim-' || n.kind || '-' || n.repo_id || '-' || n.number
    WHERE n.state = 'new' OR n.state = 'deferred' AND NOT EXISTS (
        SELECT FROM work_items w WHERE w.repo_id = n.repo_id AND w.number = n.number AND w.kind = n.kind AND w.active
    )
)
SELECT n.*, coalesce(due.rank, 0)::int AS rank FROM due JOIN nominations n USING (repo_id, number, kind)
WHERE NOT due.attended AND due.turn <= 25
ORDER BY due.rank NULLS LAST, due.turn, n.updated_at;

-- name: RenominateIssuesOfPullRequests :exec
UPDATE nominations n SET state = 'new', version = n.version + 1
FROM work_items w
WHERE n.repo_id = @repo_id AND n.kind = 'issue' AND n.state = 'behind_pr'
    AND w.repo_id = n.repo_id AND w.number = n.number AND w.kind = 'issue' AND w.pr_number = ANY (@pr_numbers::int[]);

-- name: SettleNomination :exec
-- It changes nothing if the label was nominated again, for a change that the claim has not seen.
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
