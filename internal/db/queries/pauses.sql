-- name: LongestPause :one
SELECT reason, (until - now())::interval AS remaining FROM pauses
WHERE scope = ANY (@scopes::text[]) AND (repo_id IS NULL OR repo_id = @repo_id::bigint) AND agent IN ('', @agent::text)
    AND until > now() AND NOT released
ORDER BY until DESC LIMIT 1;

-- name: BeginOutage :exec
-- A second report never shortens an outage. A released one stays released, unless it has come to last longer.
INSERT INTO pauses (kind, scope, agent, code, reason, until, open_ended)
VALUES ('outage', @scope, @agent, @code, @reason, now() + @length::interval, @open_ended)
ON CONFLICT (code) WHERE kind = 'outage' DO UPDATE
SET until = greatest(pauses.until, excluded.until), reason = excluded.reason,
    released = pauses.released AND NOT excluded.open_ended AND excluded.until < pauses.until + interval '1 minute';

-- name: EndOutage :execrows
DELETE FROM pauses WHERE kind = 'outage' AND code = $1;

-- name: RetryOutageNow :exec
UPDATE pauses SET until = now() WHERE kind = 'outage' AND open_ended AND scope = $1;

-- name: OutagesOnTrial :many
SELECT code FROM pauses WHERE kind = 'outage' AND agent = $1 AND open_ended AND (until <= now() OR released);

-- name: LapsedPauses :many
SELECT * FROM pauses WHERE until <= now() AND NOT open_ended;

-- name: DeleteLapsedPause :execrows
DELETE FROM pauses WHERE id = $1 AND until <= now();
