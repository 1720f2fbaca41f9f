-- +goose Up
ALTER TABLE work_items
    ADD workflow text NOT NULL DEFAULT '', -- an issue's
    ADD step     text NOT NULL DEFAULT ''; -- the one that it is at, or stopped at
UPDATE work_items SET workflow = 'issue' WHERE kind = 'issue';

DROP VIEW items;
CREATE VIEW items AS
SELECT w.*, coalesce(r.name, '')::text AS repo_name, coalesce(r.config_name, '')::text AS repo_config_name
FROM work_items w LEFT JOIN repositories r ON r.id = w.repo_id;

-- An item's steps, as they were when it began, and what each has come to.
CREATE TABLE item_courses (
    item_id bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    course  json NOT NULL
);
-- What was begun before there were workflows finishes as it began, whatever `issue` now means.
INSERT INTO item_courses (item_id, course)
SELECT id, '{"name": "issue", "steps": [
    {"name": "requirements", "kind": "requirements"}, {"name": "implement", "kind": "implement"}, {"name": "publish", "kind": "publish"}
]}' FROM work_items WHERE kind = 'issue' AND status NOT IN ('approved', 'pr_open', 'cancelled');

-- The commit from before a step, to which the work goes back if that step fails and the workflow goes on.
CREATE TABLE item_checkpoints (
    item_id  bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    attempt  integer NOT NULL,
    base_sha text NOT NULL,
    sha      text NOT NULL,
    bundle   bytea NOT NULL,
    patch    bytea NOT NULL,
    progress json NOT NULL,
    verdict  json
);

ALTER TABLE submissions ADD workflow text NOT NULL DEFAULT '';

ALTER TABLE check_results
    DROP CONSTRAINT check_results_purpose_check,
    ADD CONSTRAINT check_results_purpose_check CHECK (purpose IN ('setup', 'check', 'base', 'proof', 'step'));
