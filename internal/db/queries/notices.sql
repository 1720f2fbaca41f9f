-- name: RaiseNotice :execrows
INSERT INTO notices (code, subject, repo_id, title, message, remedy) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING;

-- name: ClearNotice :many
UPDATE notices SET cleared_at = now() WHERE code = $1 AND subject = $2 AND cleared_at IS NULL RETURNING id;

-- name: StandingNoticeSubjects :many
SELECT subject FROM notices WHERE code = $1 AND cleared_at IS NULL;

-- name: NoticeStandsSince :one
SELECT EXISTS (SELECT FROM notices WHERE code = @code AND cleared_at IS NULL AND created_at < @since);

-- name: ResolveNotice :one
UPDATE notices
SET resolved_at = coalesce(resolved_at, now()), resolved_by = coalesce(nullif(resolved_by, ''), @resolved_by::text)
WHERE id = @id
RETURNING *;

-- name: RewordNotice :exec
UPDATE notices SET title = @title, message = @message, remedy = @remedy
WHERE code = @code AND subject = @subject AND cleared_at IS NULL AND (title, message, remedy) <> (@title, @message, @remedy);
