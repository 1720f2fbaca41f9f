-- +goose Up
-- Every account that factory has acted as. The marked posts of each count as factory's.
CREATE TABLE github_accounts (
    id    bigint PRIMARY KEY, -- GitHub's
    login text NOT NULL
);

CREATE TABLE per_repo_keys (
    name    text PRIMARY KEY, -- in lower case
    repo_id bigint NOT NULL REFERENCES repositories ON DELETE CASCADE -- the repository that the key first meant
);
