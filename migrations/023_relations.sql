-- +goose Up
-- The issues for which an item waits before work on it begins.
CREATE TABLE item_blockages (
    item_id   bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    blockage  jsonb NOT NULL,
    overruled boolean NOT NULL DEFAULT false
);

-- The issues that a split has filed, with a row for each issue that they are a part of, however far up.
CREATE TABLE issue_parts (
    repo_id      bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number       integer NOT NULL,
    whole_number integer NOT NULL,
    PRIMARY KEY (repo_id, number, whole_number)
);
