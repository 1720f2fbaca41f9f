-- name: ExtentOfFault :one
-- Others are served if there are several repositories, and a poll has succeeded since the run began to fail.
SELECT coalesce((SELECT repo.name FROM flow_runs r JOIN repositories repo ON repo.id = r.party WHERE r.id = @run_id::bigint), '')::text AS repo_name,
    EXISTS (
        SELECT FROM schedules s WHERE s.name = 'poll_issues' AND s.last_error = ''
            AND s.last_run_at > coalesce((SELECT r.stalled_since FROM flow_runs r WHERE r.id = @run_id::bigint), now() - interval '1 minute')
            AND EXISTS (SELECT FROM repositories WHERE served OFFSET 1)
    ) AS others_are_served;

-- name: CountWaitsWithoutOwnNotice :one
SELECT count(*) FROM flow_runs r WHERE r.state = 'open' AND r.wait_topic = @topic AND r.waits > 0 AND NOT EXISTS (
    SELECT FROM notices n JOIN repositories repo ON repo.name = n.subject WHERE n.code = @code AND n.cleared_at IS NULL AND repo.id = r.party
);

-- name: NoticeSubjectsWithoutWaits :many
SELECT n.subject FROM notices n WHERE n.code = @code AND n.cleared_at IS NULL AND NOT EXISTS (
    SELECT FROM flow_runs r JOIN repositories repo ON repo.id = r.party
    WHERE r.state = 'open' AND r.wait_topic = @topic AND r.waits > 0 AND repo.name = n.subject
);
