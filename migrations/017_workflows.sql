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
UPDATE work_items w SET step = CASE
    WHEN status = 'implementing' OR NOT active AND resume_status = 'implementing' THEN 'implement'
    WHEN status IN ('awaiting_approval', 'expired')
        AND (SELECT a.kind FROM approval_requests a WHERE a.item_id = w.id ORDER BY a.id DESC LIMIT 1) = 'change' THEN 'implement'
    ELSE 'requirements'
END WHERE kind = 'issue' AND status NOT IN ('approved', 'pr_open', 'cancelled');
INSERT INTO item_courses (item_id, course)
SELECT id, json_build_object(
    'name', 'issue',
    'steps', '[
        {"name": "requirements", "kind": "requirements"}, {"name": "implement", "kind": "implement"}, {"name": "publish", "kind": "publish"}
    ]'::json,
    'results', CASE WHEN step = 'implement' THEN '{"requirements": {"state": "done", "turns": 1}}'::json END
) FROM work_items WHERE step <> '';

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

ALTER TABLE submissions
    ADD scheduled boolean NOT NULL DEFAULT false, -- a workflow's schedule made it
    ADD closing   boolean NOT NULL DEFAULT false; -- the run that closes its issue has been started
CREATE INDEX submissions_scheduled ON submissions (repo_id, workflow, id) WHERE scheduled;

ALTER TABLE schedules ADD last_skip text NOT NULL DEFAULT ''; -- why the last firing filed no issue

ALTER TABLE pull_requests
    ADD bot       text NOT NULL DEFAULT '', -- its author, while it is looked after as a dependency update
    ADD change_id text NOT NULL DEFAULT ''; -- of a dependency update's head; a rebase leaves it as it is

DROP INDEX pull_requests_recheck;
CREATE INDEX pull_requests_recheck ON pull_requests (recheck_at) WHERE state = 'open' AND (issue_item_id IS NOT NULL OR bot <> '');
CREATE INDEX pull_requests_bot ON pull_requests (bot) WHERE state = 'open' AND bot <> '';

-- The issues for which an item waits before work on it begins.
CREATE TABLE item_blockages (
    item_id   bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    blockage  jsonb NOT NULL,
    overruled boolean NOT NULL DEFAULT false
);

-- The issues that a split has filed, with a row for each issue that they are a part of, however far up.
CREATE TABLE issue_parts (
    repo_id      bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number       integer NOT NULL,
    whole_number integer NOT NULL,
    PRIMARY KEY (repo_id, number, whole_number)
);
