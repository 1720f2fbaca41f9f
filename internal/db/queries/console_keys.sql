-- name: InsertConsoleKey :exec
INSERT INTO console_keys (hash, kind, name, login, account_id, expires_at)
VALUES (@hash, @kind, @name, @login, @account_id, now() + @life::interval);

-- name: EndSessionsAs :exec
DELETE FROM console_keys WHERE account_id = $1 AND login = $2;

-- name: GetConsoleKey :one
SELECT * FROM console_keys WHERE hash = $1 AND kind = $2 AND expires_at > now();

-- name: TakeConsoleKey :one
DELETE FROM console_keys WHERE hash = $1 AND kind = $2 AND expires_at > now() RETURNING *;

-- name: DeleteExpiredConsoleKeys :exec
DELETE FROM console_keys WHERE expires_at <= now();

-- name: BeginForm :execrows
INSERT INTO console_keys (hash, kind, name, login, expires_at) VALUES (@hash, 'form', '', '', now() + @life::interval) ON CONFLICT DO NOTHING;

-- name: FinishForm :exec
UPDATE console_keys SET led_to = $2 WHERE hash = $1 AND kind = 'form';

-- name: ForgetForm :exec
DELETE FROM console_keys WHERE hash = $1 AND kind = 'form';

-- name: FormLedTo :one
SELECT led_to FROM console_keys WHERE hash = $1 AND kind = 'form';
