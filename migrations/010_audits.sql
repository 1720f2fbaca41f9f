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
