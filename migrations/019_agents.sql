-- +goose Up
ALTER TABLE agent_runs ADD COLUMN agent text NOT NULL DEFAULT 'claude';

-- The one agent whose starts an outage pauses. Empty: all of them.
ALTER TABLE pauses ADD COLUMN agent text NOT NULL DEFAULT '';
UPDATE pauses SET agent = 'claude' WHERE starts_with(code, 'claude_');
