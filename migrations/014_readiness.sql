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
UPDATE pull_requests SET readiness = '{"state": "ready_to_merge", "mover": "maintainer"}' WHERE state = 'open' AND ready;
UPDATE pull_requests SET announced = 'ready_to_merge' WHERE ready AND ready_at IS NOT NULL;
CREATE INDEX pull_requests_recheck ON pull_requests (recheck_at) WHERE state = 'open' AND issue_item_id IS NOT NULL;

-- Set for the first fix of a person's request, which uses up no round.
ALTER TABLE follow_ups ADD request_id bigint NOT NULL DEFAULT 0;
