-- +goose Up
CREATE TABLE notices (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code        text NOT NULL,
    subject     text NOT NULL, -- tells notices with one code apart
    repo_id     bigint,
    message     text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    resolved_at timestamptz, -- a person has seen it; it stays quiet while its cause lasts
    resolved_by text NOT NULL DEFAULT '',
    cleared_at  timestamptz  -- its cause is gone
);
CREATE UNIQUE INDEX notices_standing ON notices (code, subject) WHERE cleared_at IS NULL;

-- Messages that Discord has yet to take.
CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    message    json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE pauses (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind       text NOT NULL CHECK (kind IN ('hold', 'freeze', 'outage')),
    scope      text NOT NULL, -- what waits: 'work', 'agents', 'github', or a schedule's name
    repo_id    bigint REFERENCES repositories ON DELETE CASCADE, -- null: every repository
    code       text NOT NULL DEFAULT '', -- an outage's cause, and its notice's code
    reason     text NOT NULL,
    until      timestamptz NOT NULL,
    -- An outage with no known end is tried again at `until`, and lasts until a try succeeds.
    open_ended boolean NOT NULL DEFAULT false,
    released   boolean NOT NULL DEFAULT false, -- a person overruled it
    created_by text NOT NULL DEFAULT '',
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX pauses_outage ON pauses (code) WHERE kind = 'outage';
