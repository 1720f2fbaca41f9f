-- +goose Up
-- What people tell an agent while the work goes on. Ids commit in order, so that
-- one number says how many of the messages a prompt, a reply or a commit has heard.
CREATE TABLE steering_messages (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id      bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    text         text NOT NULL,
    actor        text NOT NULL,
    comment_id   bigint NOT NULL, -- on GitHub; 0 if it was typed in factory
    at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    delivered_at timestamptz -- when an agent first had it
);
CREATE INDEX steering_messages_item ON steering_messages (item_id, id);

-- A message is for every item of its issue or pull request, and of the pull request that its item opened.
CREATE VIEW steering AS
SELECT m.*, listener.id AS listener_id
FROM work_items listener
JOIN work_items w ON w.id = listener.id
    OR w.repo_id = listener.repo_id AND (w.number = listener.number OR w.pr_number = listener.number AND w.pr_number <> 0)
JOIN steering_messages m ON m.item_id = w.id;

ALTER TABLE agent_runs ADD steered bigint NOT NULL DEFAULT 0; -- the newest message that its reply has heard

-- The job whose agent has edits in a working tree. It may still store them once its item is cancelled.
CREATE TABLE open_edits (
    item_id bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    job_id  bigint NOT NULL
);

-- Items and approvals were numbered apart, so that one's number could be taken for the other's.
SELECT setval('work_items_id_seq', greatest(i.last_value, a.last_value))
FROM work_items_id_seq i, approval_requests_id_seq a WHERE a.is_called;
ALTER TABLE approval_requests ALTER id DROP IDENTITY, ALTER id SET DEFAULT nextval('work_items_id_seq');
