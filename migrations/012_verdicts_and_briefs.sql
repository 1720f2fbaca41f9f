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
    ADD CONSTRAINT check_results_purpose_check CHECK (purpose IN ('setup', 'check', 'base', 'proof', 'step'));

-- What a person said when retrying an item. The item itself holds only the last note.
CREATE TABLE retry_notes (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    note    text NOT NULL,
    actor   text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX retry_notes_item ON retry_notes (item_id);
INSERT INTO retry_notes (item_id, note, actor, at)
SELECT item_id, substr(message, length('Retried: ') + 1), actor, at FROM work_item_events WHERE message LIKE 'Retried: %' ORDER BY id;

-- factory's own part of the description of the pull request that an item opened.
CREATE TABLE pull_descriptions (
    item_id     bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    description json NOT NULL,
    written     text NOT NULL -- as it was last sent, to tell it from what people add
);

-- A notice was one text that began with its title. Its message is now the cause alone.
ALTER TABLE notices ADD title text NOT NULL DEFAULT '', ADD remedy text NOT NULL DEFAULT '';
UPDATE notices SET title = split_part(message, '. ', 1), message = substr(message, strpos(message, '. ') + 2)
WHERE strpos(message, '. ') > 0;

-- Earlier runs did not record their step, so they get the first that ended after they did.
ALTER TABLE agent_runs ADD step text NOT NULL DEFAULT '';
UPDATE agent_runs a SET step = coalesce((
    SELECT s.name FROM flow_steps s
    WHERE s.run_id = a.flow_run_id AND a.ended_at > s.started_at AND a.ended_at <= s.ended_at ORDER BY s.ended_at LIMIT 1
), '');

ALTER TABLE transcript_entries ADD tool text NOT NULL DEFAULT '';
