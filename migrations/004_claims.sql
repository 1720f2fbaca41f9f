-- +goose Up
-- A trigger label that was seen and is not yet claimed.
CREATE TABLE nominations (
    repo_id    bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    number     integer NOT NULL,
    kind       text NOT NULL,
    state      text NOT NULL CHECK (state IN ('new', 'refused', 'deferred', 'behind_pr')),
    updated_at timestamptz NOT NULL, -- the issue's, by GitHub's clock
    version    integer NOT NULL DEFAULT 1,
    PRIMARY KEY (repo_id, number, kind)
);

CREATE TABLE claims (
    repo_id        bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    label_event_id bigint NOT NULL,
    run_id         bigint NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    closed_at      timestamptz,
    PRIMARY KEY (repo_id, label_event_id)
);

-- An issue that was asked for through the API. Its key is remembered as long as its item.
CREATE TABLE submissions (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key        text NOT NULL UNIQUE,
    digest     text NOT NULL, -- of the key and all that was submitted
    repo_id    bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    title      text NOT NULL,
    body       text NOT NULL,
    direct     boolean NOT NULL,
    actor      text NOT NULL,
    item_id    bigint REFERENCES work_items ON DELETE CASCADE, -- null until the issue exists
    failure    text NOT NULL DEFAULT '', -- why the last try gave up
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX submissions_item ON submissions (item_id);
