-- +goose Up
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
