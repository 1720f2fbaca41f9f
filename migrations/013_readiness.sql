-- +goose Up
-- Whether an open pull request can be merged, why not, and who acts next.
ALTER TABLE pull_requests ADD readiness jsonb NOT NULL DEFAULT '{}';
UPDATE pull_requests SET due_at = now(), confirmed = false WHERE state = 'open';

ALTER TABLE pull_requests
    ADD announced       text NOT NULL DEFAULT '', -- the ready state that people were last told of, until it is withdrawn
    ADD required_checks text[] NOT NULL DEFAULT '{}',
    ADD request_id      bigint NOT NULL DEFAULT 0, -- like feedback_id, but never a bot's

    ADD update_of       text NOT NULL DEFAULT '', -- the last head into which GitHub was asked to merge the base
    ADD update_until    timestamptz, -- when that has failed unless the head has moved; null until GitHub has answered
    ADD updated_from    text[] NOT NULL DEFAULT '{}', -- the heads that led to this one by updates alone, oldest first

    ADD fingerprint     text NOT NULL DEFAULT '', -- of what the last recheck showed
    ADD recheck_at      timestamptz NOT NULL DEFAULT now(),

    DROP CONSTRAINT pull_requests_ci_check,
    ADD CONSTRAINT pull_requests_ci_check CHECK (ci IN (
        '', 'pending', 'passed', 'none', 'failed', 'failed_on_base', 'timed_out', 'cancelled', 'unreadable',
        'awaiting', 'missing', 'mended_on_base'
    ));
UPDATE pull_requests SET announced = 'ready_to_merge' WHERE ready AND ready_at IS NOT NULL;
CREATE INDEX pull_requests_recheck ON pull_requests (recheck_at) WHERE state = 'open' AND issue_item_id IS NOT NULL;

-- Set for the first fix of a person's request, which uses up no round.
ALTER TABLE follow_ups ADD request_id bigint NOT NULL DEFAULT 0;

-- Every account that factory has acted as. The marked posts of each count as factory's.
CREATE TABLE github_accounts (
    id    bigint PRIMARY KEY, -- GitHub's
    login text NOT NULL
);

CREATE TABLE per_repo_keys (
    name    text PRIMARY KEY, -- in lower case
    repo_id bigint NOT NULL REFERENCES repositories ON DELETE CASCADE -- the repository that the key first meant
);

-- Where an item's work stands. It follows from other rows, and a daemon that starts fills in what is missing.
CREATE TABLE item_standings (
    item_id  bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    standing jsonb NOT NULL,
    state    text NOT NULL GENERATED ALWAYS AS (standing ->> 'state') STORED,
    about_id bigint NOT NULL GENERATED ALWAYS AS (coalesce((standing ->> 'item_id')::bigint, 0)) STORED -- 0: its pull request
);
CREATE INDEX item_standings_state ON item_standings (state, item_id) INCLUDE (about_id);
DROP INDEX pull_requests_waiting;
