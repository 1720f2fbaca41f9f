-- +goose Up
-- A session that does not know its GitHub account cannot follow it through a rename.
DELETE FROM console_keys WHERE login <> '';
ALTER TABLE console_keys
    ADD account_id bigint NOT NULL DEFAULT 0, -- GitHub's; 0 for an operator
    ADD led_to     text NOT NULL DEFAULT '', -- the page that a form went on to; empty while it acts
    DROP CONSTRAINT console_keys_kind_check,
    ADD CONSTRAINT console_keys_kind_check CHECK (kind IN ('link', 'session', 'form'));

-- The draft as it was approved, if its approver changed it. The payload stays what they were shown.
ALTER TABLE approval_requests ADD edited_draft json;

-- Why a stopped item was put away. A retry takes it out again.
ALTER TABLE work_items ADD dismissal json;
