-- +goose Up
ALTER TABLE submissions
    ADD scheduled boolean NOT NULL DEFAULT false, -- a workflow's schedule made it
    ADD closing   boolean NOT NULL DEFAULT false; -- the run that closes its issue has been started
CREATE INDEX submissions_scheduled ON submissions (repo_id, workflow, id) WHERE scheduled;

ALTER TABLE schedules ADD last_skip text NOT NULL DEFAULT ''; -- why the last firing filed no issue
