-- name: SavePriorities :many
-- An empty label takes the priority away. It returns the numbers that changed.
WITH seen AS (SELECT unnest(@numbers::int[]) AS number, unnest(@labels::text[]) AS label),
dropped AS (
    DELETE FROM priorities p USING seen WHERE p.repo_id = @repo_id::bigint AND p.number = seen.number AND seen.label = '' RETURNING p.number
),
saved AS (
    INSERT INTO priorities (repo_id, number, label) SELECT @repo_id::bigint, seen.number, seen.label FROM seen WHERE seen.label <> ''
    ON CONFLICT (repo_id, number) DO UPDATE SET label = excluded.label WHERE priorities.label <> excluded.label
    RETURNING number
)
SELECT number FROM dropped UNION SELECT number FROM saved;

-- name: ForgetPriorities :exec
DELETE FROM priorities WHERE lower(label) NOT IN (SELECT lower(unnest(@kept::text[])));

-- name: ItemPriority :one
SELECT label FROM item_priorities WHERE item_id = $1;

-- name: PrioritiesOfRuns :many
-- Of the items that have an open run, in one repository or, with 0, in all.
SELECT r.key, r.rank, p.label FROM work_items w
JOIN flow_runs r ON r.key = 'item-' || w.id AND r.state = 'open'
JOIN item_priorities p ON p.item_id = w.id
WHERE w.active AND (@repo_id::bigint = 0 OR w.repo_id = @repo_id) ORDER BY w.id;

-- name: RankRun :one
UPDATE flow_runs SET rank = @rank WHERE key = @key AND state = 'open' RETURNING *;

-- name: RankOfRun :one
SELECT rank FROM flow_runs WHERE id = $1;
