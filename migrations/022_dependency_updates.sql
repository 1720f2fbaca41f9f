-- +goose Up
ALTER TABLE pull_requests
    ADD bot       text NOT NULL DEFAULT '', -- its author, while it is looked after as a dependency update
    ADD change_id text NOT NULL DEFAULT ''; -- of a dependency update's head; a rebase leaves it as it is

DROP INDEX pull_requests_recheck;
CREATE INDEX pull_requests_recheck ON pull_requests (recheck_at) WHERE state = 'open' AND (issue_item_id IS NOT NULL OR bot <> '');
CREATE INDEX pull_requests_bot ON pull_requests (bot) WHERE state = 'open' AND bot <> '';
