-- +goose Up
-- The repositories whose comments are read. What was written before `since` is history, and is not obeyed.
CREATE TABLE listening (
    repo_id   bigint PRIMARY KEY REFERENCES repositories ON DELETE CASCADE,
    hears_all boolean NOT NULL, -- and not only decisions
    since     timestamptz NOT NULL DEFAULT date_trunc('second', now())
);
INSERT INTO listening (repo_id, hears_all) SELECT id, true FROM repositories WHERE served;

-- An issue or a pull request that has changed, and so may hold a new command.
CREATE TABLE conversations (
    repo_id   bigint NOT NULL REFERENCES listening ON DELETE CASCADE,
    number    integer NOT NULL,
    pull      boolean NOT NULL,
    since     timestamptz NOT NULL,
    listed_at timestamptz NOT NULL, -- its newest update that was seen, by GitHub's clock
    nudged_at timestamptz NOT NULL DEFAULT clock_timestamp(), -- when that was seen
    due_at    timestamptz DEFAULT now(),
    failures  integer NOT NULL DEFAULT 0, -- readings in a row
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX conversations_due ON conversations (due_at) WHERE due_at IS NOT NULL;

-- Where release 1 was reading the answers to a draft, this goes on from where it got to.
INSERT INTO conversations (repo_id, number, pull, since, listed_at)
SELECT w.repo_id, w.number, false, date_trunc('second', CASE
    WHEN a.comments_unread OR EXISTS (SELECT FROM flow_runs r WHERE r.key = 'commands-' || a.id AND r.state = 'open') THEN a.created_at
    ELSE greatest(a.created_at, a.issue_updated_at + interval '1 second')
END), date_trunc('second', now())
FROM approval_requests a JOIN work_items w ON w.id = a.item_id JOIN listening l ON l.repo_id = w.repo_id
WHERE a.status = 'pending' AND a.kind = 'requirements' AND (NOT a.comments_unread OR a.issue_updated_at > 'epoch')
ON CONFLICT DO NOTHING;
ALTER TABLE approval_requests DROP COLUMN comments_unread, DROP COLUMN issue_updated_at, DROP COLUMN refused_command_id;

-- A command that was obeyed, refused or passed over. The row commits together with what the command did.
CREATE TABLE commands (
    repo_id  bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    key      text NOT NULL, -- its comment, and its place in that
    dealt_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (repo_id, key)
);

-- A pull request that a person has taken over.
CREATE TABLE paused_pulls (
    repo_id   bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number    integer NOT NULL,
    paused_by text NOT NULL,
    PRIMARY KEY (repo_id, number)
);
