-- name: LockStandings :exec
SELECT pg_advisory_xact_lock(hashtextextended('factory standings', @repo_id::bigint));

-- name: ItemsAround :many
-- The items whose standing may change with an issue or a pull request. Audits have neither, and no repository.
SELECT w.id FROM work_items w WHERE w.repo_id = @repo_id::bigint AND w.number = @number
UNION SELECT w.id FROM work_items w WHERE w.repo_id = @repo_id::bigint AND w.pr_number = @number AND w.pr_number <> 0
UNION SELECT w.id FROM work_items w WHERE @repo_id::bigint = 0 AND w.kind = 'audit';

-- name: ItemsWithoutStanding :many
SELECT w.id FROM work_items w WHERE w.id > @after AND NOT EXISTS (SELECT FROM item_standings s WHERE s.item_id = w.id)
ORDER BY w.id LIMIT @batch::int;

-- name: StandingFacts :many
SELECT w.id, w.status, w.workflow, w.step, w.reason_code, w.reason_message, w.reason_next, w.dismissal,
    blocked.blockage,
    coalesce(a.id, 0)::bigint AS request_id, coalesce(a.kind, '')::text AS request_kind,
    coalesce((
        SELECT r.wait_reason FROM flow_runs r WHERE w.active AND r.key = 'item-' || w.id AND r.state = 'open' AND (r.job_id IS NULL OR r.started)
    ), '')::text AS waits_for,
    (CASE
        WHEN w.status NOT IN ('failed', 'needs_human', 'blocked', 'expired') THEN 0
        WHEN w.repo_id IS NULL THEN (SELECT coalesce(max(n.id), 0) FROM work_items n WHERE n.kind = w.kind AND n.id > w.id)
        ELSE (
            SELECT coalesce(max(n.id) FILTER (WHERE n.kind = w.kind AND n.id > w.id), 0) FROM work_items n
            WHERE n.repo_id = w.repo_id AND n.number = w.number
        )
    END)::bigint AS replaced_by,
    coalesce(p.state, '')::text AS pull_state, (p.issue_item_id IS NOT NULL)::boolean AS pull_own,
    coalesce(p.bot <> '', false)::boolean AS pull_by_bot,
    coalesce(p.readiness, '{}')::json AS readiness, coalesce(p.ready, false)::boolean AS pull_ready,
    coalesce(p.stuck, '')::text AS pull_stuck, coalesce(p.standing, '')::text AS pull_sentence,
    coalesce(p.state = 'open' AND p.events_seen <> (
        SELECT count(*) FROM work_items o JOIN work_item_events e ON e.item_id = o.id WHERE o.repo_id = p.repo_id AND o.number = p.number
    ), false)::boolean AS pull_outdated,
    coalesce((SELECT h.paused_by FROM paused_pulls h WHERE h.repo_id = w.repo_id AND h.number = pull.number), '')::text AS pull_paused_by,
    coalesce(onpull.latest, 0)::bigint AS latest_id, coalesce(onpull.labelled, 0)::bigint AS labelled_id
FROM work_items w
LEFT JOIN item_blockages blocked ON blocked.item_id = w.id AND NOT blocked.overruled
CROSS JOIN LATERAL (SELECT CASE WHEN w.kind = 'issue' THEN w.pr_number ELSE w.number END AS number) pull
LEFT JOIN pull_requests p ON p.repo_id = w.repo_id AND p.number = pull.number
LEFT JOIN LATERAL (
    SELECT q.id, q.kind FROM approval_requests q
    WHERE w.active AND q.item_id = w.id AND q.status = 'pending' AND q.kind <> 'issue_proposal' LIMIT 1
) a ON true
CROSS JOIN LATERAL (
    SELECT coalesce(max(o.id) FILTER (WHERE o.active), max(o.id)) AS latest, max(o.id) FILTER (WHERE o.parent_id IS NULL) AS labelled
    FROM work_items o WHERE o.repo_id = w.repo_id AND o.number = pull.number AND o.kind <> 'issue'
) onpull
WHERE w.id = ANY (@ids::bigint[]);

-- name: SaveStandings :exec
-- The lock leaves out an item that cleanup has deleted meanwhile.
INSERT INTO item_standings (item_id, standing)
SELECT w.id, given.value FROM jsonb_each(CAST(@by_id::json AS jsonb)) given JOIN work_items w ON w.id = given.key::bigint
FOR KEY SHARE OF w
ON CONFLICT (item_id) DO UPDATE SET standing = excluded.standing WHERE @overwrite::boolean AND item_standings.standing <> excluded.standing;

-- name: DismissItem :execrows
UPDATE work_items SET dismissal = $2 WHERE id = $1 AND dismissal IS NULL;

-- name: ItemsNeedingAPersonOn :many
SELECT i.* FROM items i JOIN item_standings s ON s.item_id = i.id
WHERE i.repo_id = @repo_id::bigint AND i.number = ANY (@numbers::int[]) AND s.state = 'needs_person' AND s.about_id = i.id ORDER BY i.id;
