-- name: RegisterAccount :many
-- It returns the other accounts.
WITH saved AS (INSERT INTO github_accounts (id, login) VALUES (@id, @login) ON CONFLICT (id) DO UPDATE SET login = excluded.login)
SELECT a.* FROM github_accounts a WHERE a.id <> @id ORDER BY a.id;

-- name: ForgetPerRepoKeys :exec
DELETE FROM per_repo_keys WHERE name <> ALL (@kept::text[]);

-- name: PinPerRepoKeys :exec
-- Only an entry of `repos` moves a key that is pinned, since both then mean the same repository.
INSERT INTO per_repo_keys (name, repo_id)
SELECT DISTINCT ON (k.name) k.name, r.id
FROM unnest(@names::text[]) AS k (name) JOIN repositories r ON r.served AND k.name IN (lower(r.config_name), lower(r.name))
ORDER BY k.name, k.name = lower(r.config_name) DESC, r.id DESC
ON CONFLICT (name) DO UPDATE SET repo_id = excluded.repo_id
WHERE per_repo_keys.repo_id <> excluded.repo_id
    AND EXISTS (SELECT FROM repositories named WHERE named.id = excluded.repo_id AND lower(named.config_name) = excluded.name);

-- name: PerRepoKey :one
-- A name that is not pinned yet stands for itself.
SELECT coalesce(
    (SELECT k.name FROM per_repo_keys k JOIN repositories r ON r.id = k.repo_id
     WHERE r.id = @repo_id AND k.name = ANY (@names::text[])
     ORDER BY k.name = lower(r.config_name) DESC, k.name = lower(r.name) DESC, k.name LIMIT 1),
    (SELECT @name::text WHERE NOT EXISTS (SELECT FROM per_repo_keys other WHERE other.name = lower(@name::text))),
    ''
)::text;

-- name: ContestedPerRepoKeys :many
-- The keys that are pinned to one repository, while another served repository now has their name.
SELECT DISTINCT k.name FROM per_repo_keys k JOIN repositories r ON r.served AND lower(r.name) = k.name AND r.id <> k.repo_id
WHERE NOT EXISTS (SELECT FROM per_repo_keys own WHERE own.repo_id = r.id);
