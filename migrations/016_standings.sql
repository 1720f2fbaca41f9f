-- +goose Up
-- Where an item's work stands. It follows from other rows, and a daemon that starts fills in what is missing.
CREATE TABLE item_standings (
    item_id  bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    standing jsonb NOT NULL,
    state    text NOT NULL GENERATED ALWAYS AS (standing ->> 'state') STORED,
    about_id bigint NOT NULL GENERATED ALWAYS AS (coalesce((standing ->> 'item_id')::bigint, 0)) STORED -- 0: its pull request
);
CREATE INDEX item_standings_state ON item_standings (state, item_id) INCLUDE (about_id);
DROP INDEX pull_requests_waiting;
