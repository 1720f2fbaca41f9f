-- name: OutdatedStatusComments :many
-- The issues and pull requests whose standing has changed since their comment was written, and has had its time to settle.
-- A pull request that factory opened has none: the comment on its issue speaks for it.
WITH places AS (
    SELECT repo_id, number FROM work_items WHERE active
    UNION SELECT repo_id, number FROM work_items WHERE NOT active AND updated_at > now() - interval '10 minutes'
    UNION SELECT repo_id, number FROM status_comments WHERE NOT ended
)
SELECT repo.id AS repo_id, leader.number, leader.id AS item_id, s.standing, md5(leader.id || s.standing::text)::text AS digest
FROM places
JOIN repositories repo ON repo.id = places.repo_id AND repo.served
CROSS JOIN LATERAL (
    SELECT w.id, w.number FROM work_items w WHERE w.repo_id = places.repo_id AND w.number = places.number AND w.parent_id IS NULL
    ORDER BY w.active DESC, w.id DESC LIMIT 1
) leader
JOIN item_standings s ON s.item_id = leader.id
LEFT JOIN status_comments c ON c.repo_id = places.repo_id AND c.number = places.number
WHERE c.digest IS DISTINCT FROM md5(leader.id || s.standing::text)
    AND (c.digest IS NULL OR c.written_at < now() - CASE
        WHEN c.routine AND s.state IN ('working', 'waiting') AND s.standing ->> 'next' = '' THEN @progress_gap::interval ELSE @result_gap::interval
    END)
    AND NOT EXISTS (SELECT FROM work_items o WHERE o.repo_id = places.repo_id AND o.pr_number = places.number AND o.pr_number <> 0 AND o.kind = 'issue')
    AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.state = 'open' AND r.key = 'status-' || places.repo_id || '-' || places.number)
ORDER BY leader.id LIMIT 50;

-- name: GetStatusComment :one
SELECT comment_id, body FROM status_comments WHERE repo_id = $1 AND number = $2;

-- name: SaveStatusComment :exec
INSERT INTO status_comments (repo_id, number, item_id, comment_id, body, digest, ended, routine)
SELECT w.repo_id, w.number, w.id, @comment_id, @body, @digest, @ended, @routine FROM work_items w WHERE w.id = @item_id
ON CONFLICT (repo_id, number) DO UPDATE
SET item_id = excluded.item_id, comment_id = excluded.comment_id, body = excluded.body, digest = excluded.digest, ended = excluded.ended,
    routine = excluded.routine, written_at = now();

-- name: CostWithFollowUps :one
SELECT coalesce(sum(cost_usd), 0)::float8 AS usd, coalesce(bool_or(estimated), false)::boolean AS estimated
FROM agent_runs WHERE item_id = @item_id::bigint OR budget_id = @item_id::bigint;
