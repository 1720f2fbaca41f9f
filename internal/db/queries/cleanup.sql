-- name: OldItems :many
SELECT id FROM work_items WHERE id > @after AND NOT active AND updated_at < @cutoff ORDER BY id LIMIT @batch::int;

-- name: DeleteItemsUnlessNeeded :one
-- The account of an item's runs stays, without what Claude said in them.
WITH unneeded AS (
    SELECT w.id FROM work_items w
    WHERE w.id = ANY (@ids::bigint[]) AND NOT w.active AND w.updated_at < @cutoff::timestamptz
        AND NOT EXISTS (SELECT FROM approval_requests a WHERE a.item_id = w.id AND a.status = 'pending')
        AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.item_id = w.id AND r.state = 'open')
        AND NOT EXISTS (SELECT FROM work_items f WHERE f.parent_id = w.id AND (f.active OR f.updated_at >= @cutoff::timestamptz))
        AND NOT EXISTS (SELECT FROM work_items f WHERE f.budget_id = w.id AND (f.active OR f.updated_at >= @cutoff::timestamptz))
        -- factory's own pull request, or a dependency update, is tracked until it closes, and the retention counts from then.
        AND NOT EXISTS (
            SELECT FROM pull_requests p
            WHERE p.repo_id = w.repo_id AND p.number = CASE WHEN w.kind = 'issue' THEN w.pr_number ELSE w.number END
                AND (p.issue_item_id IS NOT NULL OR p.bot <> '') AND (p.state = 'open' OR p.closed_at >= @cutoff::timestamptz)
        )
        -- Someone else's is tracked for a while after any of its items moved.
        AND NOT EXISTS (
            SELECT FROM pull_requests p JOIN work_items o ON o.repo_id = p.repo_id AND o.number = p.number
            WHERE p.repo_id = w.repo_id AND p.number = w.number AND p.state = 'open'
                AND (o.active OR o.updated_at > @tracked_since::timestamptz)
        )
    FOR UPDATE OF w SKIP LOCKED
), deleted AS (
    DELETE FROM work_items w WHERE w.id IN (SELECT id FROM unneeded) RETURNING w.repo_id, w.number, w.kind, w.cycle
), remembered AS (
    INSERT INTO past_cycles (repo_id, number, kind, cycle)
    SELECT coalesce(repo_id, 0), number, kind, max(cycle) FROM deleted GROUP BY 1, 2, 3
    ON CONFLICT (repo_id, number, kind) DO UPDATE SET cycle = greatest(past_cycles.cycle, excluded.cycle)
)
SELECT count(*) FROM deleted;

-- name: RunsWithOldWords :many
-- Runs whose transcript or reply is past its time, or has outlived its item.
SELECT a.id FROM agent_runs a
WHERE a.id > @after AND a.ended_at IS NOT NULL AND (a.ended_at < @cutoff::timestamptz OR a.item_id IS NULL)
    AND (a.reply IS NOT NULL OR EXISTS (SELECT FROM transcript_entries t WHERE t.run_id = a.id))
    AND NOT EXISTS (SELECT FROM work_items w WHERE w.id = a.item_id AND w.active)
ORDER BY a.id LIMIT @batch::int;

-- name: DeleteWords :execrows
-- A stopped item keeps its replies, so that a retry does not pay for them again.
WITH replies AS (
    UPDATE agent_runs a SET reply = NULL
    WHERE a.id = ANY (@ids::bigint[]) AND a.reply IS NOT NULL
        AND NOT EXISTS (SELECT FROM work_items w WHERE w.id = a.item_id AND (w.active OR w.resume_status <> ''))
)
DELETE FROM transcript_entries WHERE run_id = ANY (@ids::bigint[]);

-- name: DeleteOldFlowRuns :execrows
-- A stopped item keeps its steps, from which a retry goes on.
DELETE FROM flow_runs WHERE state <> 'open' AND id IN (
    SELECT r.id FROM flow_runs r
    WHERE r.ended_at < @cutoff::timestamptz
        AND NOT EXISTS (SELECT FROM work_items w WHERE w.id = r.item_id AND (w.active OR w.resume_status <> ''))
    LIMIT @batch::int
);

-- name: DeleteOldClaims :execrows
DELETE FROM claims WHERE (repo_id, label_event_id) IN (
    SELECT c.repo_id, c.label_event_id FROM claims c
    WHERE c.created_at < @cutoff::timestamptz AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.id = c.run_id AND r.state = 'open')
    LIMIT @batch::int
);

-- name: DeleteOldNotices :execrows
DELETE FROM notices WHERE id IN (SELECT n.id FROM notices n WHERE n.cleared_at < @cutoff::timestamptz LIMIT @batch::int);

-- name: DeleteOldFailures :execrows
DELETE FROM job_failures WHERE id IN (
    SELECT f.id FROM job_failures f
    WHERE f.last_at < @cutoff::timestamptz AND NOT EXISTS (SELECT FROM work_items w WHERE w.id = f.item_id)
    LIMIT @batch::int
);

-- name: DeleteUntrackedPulls :execrows
DELETE FROM pull_requests WHERE (repo_id, number) IN (
    SELECT p.repo_id, p.number FROM pull_requests p
    WHERE p.issue_item_id IS NULL AND p.created_at < @cutoff::timestamptz
        AND NOT EXISTS (SELECT FROM work_items w WHERE w.repo_id = p.repo_id AND w.number = p.number)
    LIMIT @batch::int
);

-- name: DeleteAbandonedSubmissions :execrows
DELETE FROM submissions WHERE id IN (
    SELECT s.id FROM submissions s WHERE s.item_id IS NULL AND s.failure <> '' AND s.created_at < @cutoff::timestamptz LIMIT @batch::int
);

-- name: DeleteUnusedSnapshots :execrows
DELETE FROM config_snapshots WHERE saved_at < @cutoff::timestamptz AND digest IN (
    SELECT s.digest FROM config_snapshots s
    WHERE s.saved_at < @cutoff::timestamptz AND NOT EXISTS (SELECT FROM flow_runs r WHERE r.config_digest = s.digest)
    LIMIT @batch::int
);

-- name: ItemInUse :one
SELECT EXISTS (SELECT FROM work_items WHERE id = @id AND (active OR updated_at > now() - @age::interval));

-- name: RepositoryUse :one
SELECT
    EXISTS (SELECT FROM work_items w WHERE w.repo_id = @repo_id::bigint AND (w.active OR w.updated_at > now() - @age::interval)) AS recent,
    EXISTS (SELECT FROM work_items w WHERE w.repo_id = @repo_id::bigint AND w.active AND w.status <> 'awaiting_approval') AS working;
