-- +goose Up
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
