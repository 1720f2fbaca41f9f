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

-- The addresses that an attachment was fetched from, by which a page finds its copy.
ALTER TABLE item_images ADD urls text[] NOT NULL DEFAULT '{}';

-- What came of each of factory's own pull requests. Rows outlive their items, as costs do.
CREATE TABLE pull_outcomes (
    repo_id   bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number    integer NOT NULL,
    closed_at timestamptz,
    merged    boolean NOT NULL,
    helped    boolean, -- someone else pushed to it or asked for changes; null if that was not recorded
    verified  boolean, -- these two are of the commit that opened it; null if that has no verdict
    proven    boolean,
    model     text NOT NULL, -- that wrote the commit
    cost_usd  double precision NOT NULL, -- of its issue, with the reviews and fixes
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX pull_outcomes_closed ON pull_outcomes (closed_at);

INSERT INTO pull_outcomes (repo_id, number, closed_at, merged, model, cost_usd)
SELECT p.repo_id, p.number, p.closed_at, p.state = 'merged',
    coalesce((SELECT a.model FROM agent_runs a WHERE a.item_id = w.id ORDER BY a.stage = 'implement' DESC, a.id DESC LIMIT 1), ''),
    coalesce((SELECT sum(a.cost_usd) FROM agent_runs a WHERE a.budget_id = coalesce(w.budget_id, w.id)), 0)
FROM pull_requests p JOIN work_items w ON w.id = p.issue_item_id WHERE p.closed_at IS NOT NULL;

-- An open pull request keeps the help that it has had. The rest of its row is filled in when it is next read.
INSERT INTO pull_outcomes (repo_id, number, merged, helped, model, cost_usd)
SELECT DISTINCT p.repo_id, p.number, false, true, '', 0
FROM pull_requests p JOIN follow_ups f USING (repo_id, number)
WHERE p.issue_item_id IS NOT NULL AND p.closed_at IS NULL AND (f.feedback_id <> 0 OR f.cause = 'new_commits');
