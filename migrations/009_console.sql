-- +goose Up
-- Sessions and one-time sign-in links. The keys themselves are never stored.
CREATE TABLE console_keys (
    hash       bytea PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('link', 'session')),
    name       text NOT NULL,
    login      text NOT NULL, -- as GitHub vouched for it; empty for an operator
    expires_at timestamptz NOT NULL
);

CREATE INDEX work_items_stopped ON work_items (updated_at) WHERE status IN ('failed', 'needs_human', 'blocked', 'expired');
-- Lists and searches read this alone, and leave the wide rows on disk.
CREATE INDEX work_items_listing ON work_items (id) INCLUDE (repo_id, number, pr_number, status, parent_id, created_at, title);
CREATE INDEX work_items_kind ON work_items (kind, id);
CREATE INDEX pull_requests_waiting ON pull_requests (repo_id) WHERE state = 'open' AND (ready_at IS NOT NULL OR stuck <> '');
CREATE INDEX pull_requests_merged ON pull_requests (merged_at) INCLUDE (issue_item_id) WHERE merged_at IS NOT NULL;
CREATE INDEX approval_requests_verdicts ON approval_requests (decided_at) INCLUDE (status) WHERE kind = 'requirements';
