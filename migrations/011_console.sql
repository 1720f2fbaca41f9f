-- +goose Up
-- Sessions and one-time sign-in links. The keys themselves are never stored.
CREATE TABLE console_keys (
    hash       bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('link', 'session')),
    name       text NOT NULL,
    login      text NOT NULL, -- as GitHub vouched for it; empty for an operator
    expires_at timestamptz NOT NULL
);
