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

-- Each destination has a queue of its own. What was queued before is Discord's.
ALTER TABLE outbox
    ADD destination text NOT NULL DEFAULT 'discord',
    ADD uid         text NOT NULL DEFAULT replace(gen_random_uuid()::text, '-', ''), -- unlike id, never used again after a restore
    ADD retry_at    timestamptz; -- set once the destination has rejected it, so that the others go on
CREATE INDEX outbox_queue ON outbox (destination, id);

-- The open issues and pull requests that carry one of priority_labels.
CREATE TABLE priorities (
    repo_id bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number  integer NOT NULL,
    label   text NOT NULL, -- the earliest of them, as the config spells it
    PRIMARY KEY (repo_id, number)
);

-- Work on a pull request that has no such label takes that of its issue.
CREATE VIEW item_priorities AS
SELECT w.id AS item_id, coalesce(
    (SELECT p.label FROM priorities p WHERE p.repo_id = w.repo_id AND p.number = w.number),
    (
        SELECT p.label FROM work_items issue JOIN priorities p USING (repo_id, number)
        WHERE issue.repo_id = w.repo_id AND issue.pr_number = w.number AND issue.pr_number <> 0 LIMIT 1
    ),
    ''
)::text AS label
FROM work_items w;

ALTER TABLE flow_runs ADD rank integer NOT NULL DEFAULT 0; -- 1 goes first, then 2; 0 is for all the rest

CREATE TABLE status_comments (
    repo_id    bigint NOT NULL,
    number     integer NOT NULL,
    item_id    bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    comment_id bigint NOT NULL, -- GitHub's; 0 if there is none
    body       text NOT NULL,
    digest     text NOT NULL, -- of the standing that it was last brought in line with
    ended      boolean NOT NULL, -- only a new item or a retry can change that standing
    written_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (repo_id, number)
);
CREATE INDEX status_comments_item ON status_comments (item_id);
CREATE INDEX status_comments_live ON status_comments (repo_id, number) WHERE NOT ended;

-- A request that was refused is kept from every later fix of its pull request.
ALTER TABLE commands
    ADD number integer NOT NULL DEFAULT 0,
    ADD voids  text NOT NULL DEFAULT ''; -- the key of that request, or of all in its comment
CREATE INDEX commands_voiding ON commands (repo_id, number) WHERE voids <> '';

ALTER TABLE status_comments ADD routine boolean NOT NULL DEFAULT false; -- it shows mere progress, and asks nothing of anyone
