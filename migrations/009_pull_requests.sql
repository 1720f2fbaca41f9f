-- +goose Up
-- A pull request that factory opened, or that a person labelled.
CREATE TABLE pull_requests (
    repo_id         bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number          integer NOT NULL,
    issue_item_id   bigint REFERENCES work_items ON DELETE CASCADE, -- null: someone else opened it
    title           text NOT NULL,
    url             text NOT NULL,
    state           text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'merged', 'closed')),
    standing        text NOT NULL DEFAULT '', -- what it waits for, as a sentence
    stuck           text NOT NULL DEFAULT '', -- the code of the reason why only a person can take it further
    ready           boolean NOT NULL DEFAULT false, -- to merge, as it stands

    base_branch     text NOT NULL DEFAULT '',
    head_sha        text NOT NULL DEFAULT '',
    head_seen_at    timestamptz NOT NULL DEFAULT now(),
    own_push_sha    text NOT NULL DEFAULT '', -- the last head that factory pushed
    reviewed_sha    text NOT NULL DEFAULT '',
    conflicting     boolean NOT NULL DEFAULT false,
    feedback_id     bigint NOT NULL DEFAULT 0, -- a person's newest unanswered request

    -- Of the head, and after a merge of the merge commit. Only factory's own pull requests have it read.
    ci              text NOT NULL DEFAULT '' CHECK (ci IN (
        '', 'pending', 'passed', 'none', 'failed', 'failed_on_base', 'timed_out', 'cancelled', 'unreadable'
    )),
    ci_sha          text NOT NULL DEFAULT '',
    ci_checks       text[] NOT NULL DEFAULT '{}', -- the checks behind a bad outcome
    ci_rerun        boolean NOT NULL DEFAULT false,
    ci_since        timestamptz NOT NULL DEFAULT now(),
    ci_due_at       timestamptz,

    fix_rounds      integer NOT NULL DEFAULT 0,
    ci_rounds       integer NOT NULL DEFAULT 0,
    conflict_rounds integer NOT NULL DEFAULT 0,

    created_at      timestamptz NOT NULL DEFAULT now(),
    ready_at        timestamptz, -- when people were told, which happens once
    merged_at       timestamptz,
    closed_at       timestamptz, -- set by a merge too

    -- When to read it again. The first three are by GitHub's clock.
    listed_at       timestamptz NOT NULL DEFAULT 'epoch', -- its newest update that a listing showed
    read_at         timestamptz NOT NULL DEFAULT 'epoch', -- its newest update that was read
    base_hint_at    timestamptz NOT NULL DEFAULT 'epoch', -- the newest closing of another pull request
    read_since      timestamptz NOT NULL DEFAULT 'epoch', -- when read_at was first seen
    confirmed       boolean NOT NULL DEFAULT false, -- a reading a second after that showed the same update
    nudges          integer NOT NULL DEFAULT 0,
    events_seen     integer NOT NULL DEFAULT 0, -- how many events its items had at the last reading
    due_at          timestamptz DEFAULT now(),
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX pull_requests_issue_item ON pull_requests (issue_item_id) WHERE issue_item_id IS NOT NULL;
CREATE INDEX pull_requests_open_repo ON pull_requests (repo_id) WHERE state = 'open';
CREATE INDEX pull_requests_waiting ON pull_requests (repo_id) WHERE state = 'open' AND (ready OR stuck <> '');
CREATE INDEX pull_requests_merged ON pull_requests (merged_at) INCLUDE (issue_item_id) WHERE merged_at IS NOT NULL;
CREATE INDEX pull_requests_due ON pull_requests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX pull_requests_ci_due ON pull_requests (ci_due_at) WHERE ci_due_at IS NOT NULL;

-- Why factory started an item on a pull request by itself.
CREATE TABLE follow_ups (
    item_id     bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    repo_id     bigint NOT NULL,
    number      integer NOT NULL,
    -- The first two start a review, and the others a fix.
    cause       text NOT NULL CHECK (cause IN ('own_push', 'new_commits', 'feedback', 'ci', 'conflict')),
    head_sha    text NOT NULL,
    feedback_id bigint NOT NULL, -- tells apart people's requests on one head
    UNIQUE (repo_id, number, cause, head_sha, feedback_id)
);
