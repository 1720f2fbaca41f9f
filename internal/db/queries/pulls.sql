-- name: TrackOwnPulls :exec
INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url)
SELECT DISTINCT ON (w.repo_id, w.pr_number) w.repo_id, w.pr_number, w.id, w.title, w.pr_url
FROM work_items w
WHERE w.kind = 'issue' AND w.pr_number <> 0 AND NOT w.active AND w.updated_at BETWEEN coalesce(
    -- What is older has been taken in by an earlier poll.
    (SELECT last_run_at - interval '1 hour' FROM schedules WHERE name = 'poll_prs' AND last_error = ''), '-infinity'
) AND now() AND NOT EXISTS (
    SELECT FROM pull_requests p WHERE p.repo_id = w.repo_id AND p.number = w.pr_number AND p.issue_item_id IS NOT NULL
)
ORDER BY w.repo_id, w.pr_number, w.id DESC
ON CONFLICT (repo_id, number) DO UPDATE
SET issue_item_id = excluded.issue_item_id, due_at = now(), confirmed = false, nudges = pull_requests.nudges + 1;

-- name: TrackLabelledPulls :exec
INSERT INTO pull_requests (repo_id, number, title, url)
SELECT w.repo_id, w.number, w.title, w.url
FROM work_items w
WHERE w.kind IN ('pr_review', 'pr_fix') AND w.status <> 'cancelled' AND w.updated_at > now() - @within::interval
    AND NOT EXISTS (SELECT FROM pull_requests p WHERE p.repo_id = w.repo_id AND p.number = w.number)
ON CONFLICT DO NOTHING;

-- name: NudgePulls :exec
UPDATE pull_requests p
SET listed_at = listed.at, due_at = now(), confirmed = false, nudges = p.nudges + 1
FROM (SELECT unnest(@numbers::int[]) AS number, unnest(@times::timestamptz[]) AS at) listed
WHERE p.repo_id = @repo_id AND p.number = listed.number AND p.listed_at < listed.at;

-- name: HintAtMovedBase :exec
UPDATE pull_requests SET base_hint_at = @at, recheck_at = least(recheck_at, now())
WHERE repo_id = @repo_id AND state = 'open' AND (issue_item_id IS NOT NULL OR bot <> '') AND base_hint_at < @at;

-- name: DuePulls :many
-- Those whose time has come, and those whose items have moved.
SELECT p.repo_id, p.number FROM pull_requests p JOIN repositories r ON r.id = p.repo_id AND r.served
WHERE (p.due_at <= now() OR p.state = 'open' AND p.events_seen <> (
        SELECT count(*) FROM work_items w JOIN work_item_events e ON e.item_id = w.id
        WHERE w.repo_id = p.repo_id AND w.number = p.number
    ))
    AND (p.issue_item_id IS NOT NULL OR p.bot <> '' OR EXISTS (
        SELECT FROM work_items w
        WHERE w.repo_id = p.repo_id AND w.number = p.number AND w.status <> 'cancelled'
            AND w.updated_at > now() - @within::interval
    ));

-- name: PullsWithCIDue :many
-- They take turns, so that many pull requests cannot use up the allowance of requests.
SELECT p.repo_id, p.number FROM pull_requests p JOIN repositories r ON r.id = p.repo_id AND r.served
WHERE p.ci_due_at <= now() ORDER BY p.ci_due_at LIMIT 12;

-- name: TakeRechecks :many
-- The most overdue pull request, and as many more of its owner's as one query holds, since they cost nothing.
-- The pause grows with the head's age. Once all are old, there is one query in each pause.
WITH watched AS (
    SELECT p.repo_id, p.number, p.recheck_at, r.name, split_part(r.name, '/', 1) AS owner
    FROM pull_requests p JOIN repositories r ON r.id = p.repo_id AND r.served
    WHERE p.state = 'open' AND (p.issue_item_id IS NOT NULL OR p.bot <> '') AND p.head_sha <> ''
), taken AS (
    SELECT * FROM watched
    WHERE owner = (SELECT owner FROM watched WHERE recheck_at <= now() ORDER BY recheck_at LIMIT 1)
    ORDER BY recheck_at LIMIT sqlc.arg(batch)::int
)
UPDATE pull_requests p
SET recheck_at = now() + least(
    (now() - p.head_seen_at) / 30, sqlc.arg(pause)::interval * (SELECT ceil(count(*)::float8 / sqlc.arg(batch)::int) FROM watched)
)
FROM taken WHERE p.repo_id = taken.repo_id AND p.number = taken.number
RETURNING p.repo_id, p.number, p.ci, p.fingerprint, taken.name AS repo_name;

-- name: NoteFingerprints :exec
UPDATE pull_requests p SET fingerprint = seen.fingerprint, due_at = now(), ci_due_at = least(ci_due_at, now()), nudges = nudges + 1
FROM (SELECT unnest(@repo_ids::bigint[]) AS repo_id, unnest(@numbers::int[]) AS number, unnest(@fingerprints::text[]) AS fingerprint) seen
WHERE p.repo_id = seen.repo_id AND p.number = seen.number AND p.state = 'open';

-- name: RecheckSoon :exec
UPDATE pull_requests SET recheck_at = now() WHERE (repo_id, number) IN (SELECT unnest(@repo_ids::bigint[]), unnest(@numbers::int[]));

-- name: LookWithin :exec
UPDATE pull_requests SET due_at = least(due_at, now() + sqlc.arg(within)::interval)
WHERE (repo_id, number) IN (SELECT unnest(@repo_ids::bigint[]), unnest(@numbers::int[]));

-- name: GetPull :one
SELECT * FROM pull_requests WHERE repo_id = $1 AND number = $2;

-- name: LockPull :one
SELECT * FROM pull_requests WHERE repo_id = $1 AND number = $2 FOR NO KEY UPDATE;

-- name: CountPullEvents :one
SELECT count(*)::integer FROM work_items w JOIN work_item_events e ON e.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = @number;

-- name: PullItems :many
-- Oldest first. The cause is empty for an item that a label started.
SELECT w.id, w.kind, w.status, w.reason_code, w.updated_at, (w.parent_id IS NULL)::boolean AS leads,
    coalesce(f.cause, '')::text AS cause, coalesce(f.head_sha, '')::text AS head_sha,
    coalesce(f.feedback_id, 0)::bigint AS feedback_id, coalesce(f.request_id, 0)::bigint AS request_id,
    coalesce(c.sha, '')::text AS commit_sha
FROM work_items w LEFT JOIN follow_ups f ON f.item_id = w.id LEFT JOIN item_commits c ON c.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND w.number = @number ORDER BY w.id;

-- name: SavePull :exec
UPDATE pull_requests
SET title = @title, url = @url, state = @state, standing = @standing, stuck = @stuck, ready = @ready, base_branch = @base_branch,
    head_sha = @head_sha, head_seen_at = @head_seen_at, own_push_sha = @own_push_sha, reviewed_sha = @reviewed_sha,
    readiness = @readiness, conflicting = @conflicting, feedback_id = @feedback_id, request_id = @request_id,
    announced = @announced, required_checks = coalesce(@required_checks::text[], '{}'),
    update_of = @update_of, update_until = @update_until, updated_from = coalesce(@updated_from::text[], '{}'),
    fingerprint = @fingerprint, recheck_at = @recheck_at, bot = @bot, change_id = @change_id,
    ci = @ci, ci_sha = @ci_sha, ci_checks = coalesce(@ci_checks::text[], '{}'), ci_rerun = @ci_rerun,
    ci_since = @ci_since, ci_due_at = @ci_due_at,
    fix_rounds = @fix_rounds, ci_rounds = @ci_rounds, conflict_rounds = @conflict_rounds,
    ready_at = @ready_at, merged_at = @merged_at, closed_at = @closed_at,
    read_at = @read_at, read_since = @read_since, confirmed = @confirmed, events_seen = @events_seen, due_at = @due_at
WHERE repo_id = @repo_id AND number = @number;

-- name: InsertFollowUp :exec
INSERT INTO follow_ups (item_id, repo_id, number, cause, head_sha, feedback_id, request_id) VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: GetFollowUp :one
SELECT * FROM follow_ups WHERE item_id = $1;
