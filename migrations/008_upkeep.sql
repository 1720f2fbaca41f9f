-- +goose Up
CREATE TABLE audit_reports (
    item_id   bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    since     timestamptz NOT NULL,
    until     timestamptz NOT NULL, -- where the next audit begins
    summary   text NOT NULL,
    markdown  text NOT NULL,
    proposals json NOT NULL,
    unfiled   text NOT NULL -- why the proposals were not put up for approval, if they were not
);

-- The highest cycle among the items that cleanup has deleted, so that counting goes on from it.
CREATE TABLE past_cycles (
    repo_id bigint NOT NULL, -- 0 for an audit
    number  integer NOT NULL,
    kind    text NOT NULL,
    cycle   integer NOT NULL,
    PRIMARY KEY (repo_id, number, kind)
);
