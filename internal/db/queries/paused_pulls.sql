-- name: PausePull :execrows
INSERT INTO paused_pulls (repo_id, number, paused_by) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING;

-- name: ResumePull :execrows
DELETE FROM paused_pulls WHERE repo_id = $1 AND number = $2;

-- name: PausedBy :one
-- It is empty for a pull request that is not paused.
SELECT coalesce((SELECT paused_by FROM paused_pulls WHERE repo_id = $1 AND number = $2), '')::text;

-- name: LookAtPullNow :exec
-- A failure that was not rerun during a pause is judged again first.
UPDATE pull_requests SET due_at = now(), confirmed = false, nudges = nudges + 1,
    ci = CASE WHEN ci IN ('failed', 'timed_out') AND NOT ci_rerun AND state = 'open' THEN 'pending' ELSE ci END,
    ci_due_at = CASE WHEN ci_due_at IS NOT NULL THEN now() END
WHERE repo_id = $1 AND number = $2;

-- name: UndoFollowUp :exec
-- What was interrupted has not been tried, and has used up no round.
WITH undone AS (DELETE FROM follow_ups WHERE item_id = $1 RETURNING repo_id, number, cause)
UPDATE pull_requests p
SET fix_rounds = fix_rounds - (cause = 'feedback')::int, ci_rounds = ci_rounds - (cause = 'ci')::int,
    conflict_rounds = conflict_rounds - (cause = 'conflict')::int
FROM undone WHERE p.repo_id = undone.repo_id AND p.number = undone.number;

-- name: DeleteEndedPauses :execrows
DELETE FROM paused_pulls WHERE (repo_id, number) IN (
    SELECT p.repo_id, p.number FROM pull_requests p JOIN paused_pulls USING (repo_id, number)
    WHERE p.closed_at < @cutoff::timestamptz LIMIT @batch::int
);
