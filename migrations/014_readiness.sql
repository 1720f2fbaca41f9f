-- +goose Up
-- Whether an open pull request can be merged, why not, and who acts next.
ALTER TABLE pull_requests ADD readiness jsonb NOT NULL DEFAULT '{}';
UPDATE pull_requests SET due_at = now(), confirmed = false WHERE state = 'open';
