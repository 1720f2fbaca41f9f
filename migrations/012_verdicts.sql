-- +goose Up
-- How setup and the checks fare on an item's base commit, for whoever approves its draft.
CREATE TABLE item_baselines (
    item_id bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    verdict json, -- null until it is known
    worker  text NOT NULL -- the instance that is finding out
);
CREATE INDEX item_baselines_unknown ON item_baselines (item_id) WHERE verdict IS NULL;

ALTER TABLE item_commits ADD verdict json; -- null until the commit has been checked

ALTER TABLE check_results
    ADD failure json,
    DROP CONSTRAINT check_results_purpose_check,
    ADD CONSTRAINT check_results_purpose_check CHECK (purpose IN ('setup', 'check', 'base', 'proof'));
