-- +goose Up
ALTER TABLE repositories ADD COLUMN listed_by text NOT NULL DEFAULT ''; -- the entry of `owners` that lists it
ALTER TABLE repositories ADD COLUMN served boolean NOT NULL GENERATED ALWAYS AS (config_name <> '' OR listed_by <> '') STORED;

-- How far the listing of all of an owner's issues has been followed.
CREATE TABLE owner_listings (
    owner_id  bigint PRIMARY KEY,
    polled_to timestamptz NOT NULL -- by GitHub's clock
);

-- These keep a scrape of /metrics from reading old rows.
CREATE INDEX flow_runs_ended ON flow_runs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX work_items_ended ON work_items (updated_at) WHERE NOT active;

-- And these keep a poll from doing so.
CREATE INDEX pull_requests_open_repo ON pull_requests (repo_id) WHERE state = 'open';
CREATE INDEX pull_requests_due ON pull_requests (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX work_items_on_pulls ON work_items (updated_at) WHERE kind IN ('pr_review', 'pr_fix');
