-- name: StopListening :exec
DELETE FROM listening l
WHERE NOT @wanted::boolean OR l.hears_all <> @hears_all OR NOT EXISTS (SELECT FROM repositories r WHERE r.id = l.repo_id AND r.served);

-- name: StartListening :exec
INSERT INTO listening (repo_id, hears_all) SELECT id, @hears_all FROM repositories WHERE served ON CONFLICT DO NOTHING;

-- name: NudgeConversations :exec
INSERT INTO conversations (repo_id, number, pull, since, listed_at)
SELECT l.repo_id, seen.number, bool_or(seen.pull), l.since, max(seen.at)
FROM listening l, (
    SELECT unnest(@numbers::int[]) AS number, unnest(@pulls::boolean[]) AS pull, unnest(@times::timestamptz[]) AS at
) seen
WHERE l.repo_id = @repo_id AND seen.at >= greatest(l.since, now() - sqlc.arg(max_age)::interval) AND (l.hears_all OR EXISTS (
    SELECT FROM work_items w WHERE w.repo_id = l.repo_id AND w.number = seen.number AND w.kind = 'issue' AND w.active
))
GROUP BY l.repo_id, seen.number ORDER BY seen.number
ON CONFLICT (repo_id, number) DO UPDATE SET listed_at = excluded.listed_at, nudged_at = clock_timestamp(), due_at = now()
WHERE conversations.listed_at < excluded.listed_at;

-- name: DueConversations :many
-- Those that factory has worked on come first.
SELECT c.repo_id, c.number, r.name AS repo_name, (
    EXISTS (SELECT FROM work_items w WHERE w.repo_id = c.repo_id AND w.number = c.number)
    OR EXISTS (SELECT FROM work_items w WHERE w.repo_id = c.repo_id AND w.pr_number = c.number AND w.pr_number <> 0)
)::boolean AS worked_on
FROM conversations c JOIN repositories r ON r.id = c.repo_id
WHERE c.due_at <= now()
    AND NOT EXISTS (SELECT FROM flow_runs f WHERE f.key = 'comments-' || c.repo_id || '-' || c.number AND f.state = 'open')
ORDER BY worked_on DESC, c.due_at LIMIT 100;

-- name: GetConversation :one
SELECT c.pull, c.listed_at, greatest(c.since, now() - sqlc.arg(max_age)::interval)::timestamptz AS since, now()::timestamptz AS now
FROM conversations c WHERE c.repo_id = @repo_id AND c.number = @number AND c.due_at IS NOT NULL;

-- name: SettleConversation :exec
-- GitHub's times are whole seconds, so more can be written without changing one. A reading that began a second later has it all.
UPDATE conversations SET failures = 0, due_at = CASE
    WHEN nudged_at > @began::timestamptz THEN now()
    WHEN nudged_at + interval '1 second' > @began::timestamptz THEN nudged_at + interval '1 second'
END
WHERE repo_id = @repo_id AND number = @number;

-- name: PutOffConversation :exec
UPDATE conversations SET failures = failures + 1, due_at = now() + interval '5 seconds' * power(2, least(failures, 9))
WHERE repo_id = $1 AND number = $2;

-- name: ConversationsFail :one
SELECT EXISTS (SELECT FROM conversations WHERE repo_id = $1 AND due_at IS NOT NULL AND failures > 0);

-- name: CommandsDealtWith :many
SELECT key FROM commands WHERE repo_id = @repo_id AND key = ANY (@keys::text[]);

-- name: DealWithCommand :execrows
INSERT INTO commands (repo_id, key) VALUES ($1, $2) ON CONFLICT DO NOTHING;

-- name: VoidRequest :exec
UPDATE commands SET number = @number, voids = @voids WHERE repo_id = @repo_id AND key = @key;

-- name: VoidRequests :many
SELECT voids FROM commands WHERE repo_id = @repo_id AND number = @number AND voids <> '';

-- name: ItemsInConversation :many
-- The items on an issue or a pull request, and on the other of the two, newest first.
SELECT i.* FROM items i WHERE i.repo_id = @repo_id::bigint AND i.number IN (
    SELECT @number::int
    UNION SELECT w.pr_number FROM work_items w WHERE w.repo_id = @repo_id::bigint AND w.number = @number::int AND w.pr_number <> 0
    UNION SELECT w.number FROM work_items w WHERE w.repo_id = @repo_id::bigint AND w.pr_number = @number::int AND w.pr_number <> 0
) ORDER BY i.id DESC;

-- name: BeingClaimed :one
SELECT EXISTS (SELECT FROM nominations WHERE repo_id = $1 AND number = $2 AND state = 'new');

-- name: HasStartedWork :one
SELECT EXISTS (SELECT FROM work_items WHERE lower(actor) = lower(@login::text));

-- name: DeleteOldCommands :execrows
-- A refused request stays, since its comment does.
DELETE FROM commands WHERE (repo_id, key) IN (
    SELECT c.repo_id, c.key FROM commands c WHERE c.dealt_at < @cutoff::timestamptz AND c.voids = '' LIMIT @batch::int
);

-- name: DeleteOldConversations :execrows
DELETE FROM conversations WHERE due_at IS NULL AND (repo_id, number) IN (
    SELECT c.repo_id, c.number FROM conversations c WHERE c.due_at IS NULL AND c.nudged_at < @cutoff::timestamptz LIMIT @batch::int
);
