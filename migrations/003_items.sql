-- +goose Up
CREATE TABLE work_items (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind           text NOT NULL,
    repo_id        bigint REFERENCES repositories,
    number         integer NOT NULL,
    cycle          integer NOT NULL,
    attempt        integer NOT NULL DEFAULT 1,
    first_attempt  integer NOT NULL DEFAULT 1,
    status         text NOT NULL,
    -- It lists the ends, so that a new stage on the way to one needs no migration.
    active         boolean NOT NULL GENERATED ALWAYS AS (status NOT IN (
        'approved', 'pr_open', 'reviewed', 'rereview_requested', 'audited', 'expired', 'blocked', 'needs_human', 'failed', 'cancelled'
    )) STORED,
    resume_status  text NOT NULL DEFAULT '',
    reason_code    text NOT NULL DEFAULT '',
    reason_message text NOT NULL DEFAULT '',
    reason_next    text NOT NULL DEFAULT '',

    title          text NOT NULL,
    body           text NOT NULL,
    author         text NOT NULL,
    url            text NOT NULL,
    actor          text NOT NULL,
    triggered_at   timestamptz NOT NULL,
    note           text NOT NULL DEFAULT '',
    retries        integer NOT NULL DEFAULT 0,

    parent_id      bigint REFERENCES work_items ON DELETE SET NULL,
    budget_id      bigint REFERENCES work_items ON DELETE SET NULL, -- null: its own
    budget_since   timestamptz NOT NULL DEFAULT now(),

    pr_number      integer NOT NULL DEFAULT 0,
    pr_url         text NOT NULL DEFAULT '',

    created_at     timestamptz NOT NULL DEFAULT now(),
    updated_at     timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX work_items_active_issue_key ON work_items (repo_id, number) WHERE active AND kind = 'issue';
CREATE UNIQUE INDEX work_items_active_review_key ON work_items (repo_id, number) WHERE active AND kind = 'pr_review';
CREATE UNIQUE INDEX work_items_active_fix_key ON work_items (repo_id, number) WHERE active AND kind = 'pr_fix';
CREATE UNIQUE INDEX work_items_active_audit_key ON work_items (kind) WHERE active AND kind = 'audit';
CREATE INDEX work_items_active ON work_items (id) WHERE active;
CREATE INDEX work_items_number ON work_items (repo_id, number, id);
CREATE INDEX work_items_pr ON work_items (repo_id, pr_number) WHERE pr_number <> 0;
CREATE INDEX work_items_status ON work_items (status, id);
CREATE INDEX work_items_kind ON work_items (kind, id);
CREATE INDEX work_items_parent ON work_items (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX work_items_budget ON work_items (budget_id) WHERE budget_id IS NOT NULL;
-- These keep the inbox, a poll and a scrape of /metrics from reading old rows.
CREATE INDEX work_items_stopped ON work_items (updated_at) WHERE status IN ('failed', 'needs_human', 'blocked', 'expired');
CREATE INDEX work_items_on_pulls ON work_items (updated_at) WHERE kind IN ('pr_review', 'pr_fix');
CREATE INDEX work_items_ended ON work_items (updated_at) WHERE NOT active;
-- Lists and searches read this alone, and leave the wide rows on disk.
CREATE INDEX work_items_listing ON work_items (id) INCLUDE (repo_id, number, pr_number, status, parent_id, created_at, title);

ALTER TABLE flow_runs ADD FOREIGN KEY (item_id) REFERENCES work_items ON DELETE CASCADE;

CREATE VIEW items AS
SELECT w.*, coalesce(r.name, '')::text AS repo_name, coalesce(r.config_name, '')::text AS repo_config_name
FROM work_items w LEFT JOIN repositories r ON r.id = w.repo_id;

-- The highest cycle among the items that cleanup has deleted, so that counting goes on from it.
CREATE TABLE past_cycles (
    repo_id bigint NOT NULL, -- 0 for an audit
    number  integer NOT NULL,
    kind    text NOT NULL,
    cycle   integer NOT NULL,
    PRIMARY KEY (repo_id, number, kind)
);

CREATE TABLE work_item_events (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id     bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    from_status text NOT NULL, -- both are empty for a remark
    to_status   text NOT NULL,
    message     text NOT NULL,
    actor       text NOT NULL,
    at          timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX work_item_events_item ON work_item_events (item_id, id);

CREATE TABLE item_images (
    item_id bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    name    text NOT NULL,
    content bytea NOT NULL,
    PRIMARY KEY (item_id, name)
);

-- The newest inspected commit of an item, from which any instance can rebuild its worktree.
CREATE TABLE item_commits (
    item_id  bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    attempt  integer NOT NULL,
    base_sha text NOT NULL,
    sha      text NOT NULL,
    bundle   bytea NOT NULL,
    patch    bytea NOT NULL,
    progress json NOT NULL, -- how far the change loop got with it
    saved_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE check_results (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id       bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    purpose       text NOT NULL CHECK (purpose IN ('setup', 'check', 'base')),
    sha           text NOT NULL,
    command       text NOT NULL,
    passed        boolean NOT NULL,
    output        text NOT NULL,
    refused_hosts text[] NOT NULL,
    seconds       double precision NOT NULL,
    at            timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX check_results_item ON check_results (item_id, id);
