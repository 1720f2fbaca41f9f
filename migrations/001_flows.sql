-- +goose Up
CREATE TABLE instances (
    id           text PRIMARY KEY, -- new at each start; also its River client id
    host         text NOT NULL,
    version      text NOT NULL,
    slots        integer NOT NULL,
    sandbox      text NOT NULL,
    started_at   timestamptz NOT NULL DEFAULT now(),
    heartbeat_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE config_snapshots (
    digest   text PRIMARY KEY,
    config   bytea NOT NULL,
    saved_at timestamptz NOT NULL DEFAULT now() -- renewed hourly while an instance starts runs with it
);

CREATE TABLE flow_runs (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    flow          text NOT NULL,
    key           text NOT NULL, -- at most one run for each key is open
    item_id       bigint, -- gets its foreign key together with work_items
    input         bytea NOT NULL,
    config_digest text REFERENCES config_snapshots,
    state         text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'done', 'failed', 'cancelled')),

    -- An open run has either a job, which fences its writes, or a time to wake.
    job_id        bigint,
    started       boolean NOT NULL DEFAULT false,
    wake_at       timestamptz,
    wait_topic    text NOT NULL DEFAULT '',
    wait_reason   text NOT NULL DEFAULT '',
    wakes_seen    jsonb NOT NULL DEFAULT '{}', -- each topic's count when the last job began

    -- Both count from the last finished step.
    waits         integer NOT NULL DEFAULT 0,
    takeovers     integer NOT NULL DEFAULT 0,

    lane          text NOT NULL,
    party         bigint NOT NULL, -- parties take turns within a lane
    turn          bigint NOT NULL DEFAULT 0,

    created_at    timestamptz NOT NULL DEFAULT now(),
    ended_at      timestamptz
);
CREATE UNIQUE INDEX flow_runs_open_key ON flow_runs (key) WHERE state = 'open';
CREATE INDEX flow_runs_item ON flow_runs (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX flow_runs_ended ON flow_runs (ended_at) WHERE ended_at IS NOT NULL;

-- Wake-ups are counted, so that one which comes just as a run begins to wait is not missed.
CREATE TABLE flow_topics (
    topic text PRIMARY KEY,
    wakes bigint NOT NULL DEFAULT 1
);

CREATE TABLE flow_steps (
    run_id     bigint NOT NULL REFERENCES flow_runs ON DELETE CASCADE,
    name       text NOT NULL,
    result     bytea,
    failure    bytea,
    tries      integer NOT NULL DEFAULT 0, -- those that ended in an error
    sent_at    timestamptz, -- of a write to the outside whose outcome is unknown
    started_at timestamptz NOT NULL DEFAULT now(),
    ended_at   timestamptz,
    PRIMARY KEY (run_id, name)
);

CREATE TABLE job_failures (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    flow     text NOT NULL,
    item_id  bigint,
    step     text NOT NULL,
    job_id   bigint NOT NULL,
    name     text NOT NULL,
    message  text NOT NULL,
    stack    text NOT NULL,
    count    integer NOT NULL DEFAULT 1, -- repeats are counted, not stored
    first_at timestamptz NOT NULL DEFAULT now(),
    last_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX job_failures_recent ON job_failures (flow, last_at);

CREATE TABLE schedules (
    name        text PRIMARY KEY,
    cron        text NOT NULL,
    timezone    text NOT NULL,
    next_run_at timestamptz, -- null while off
    last_run_at timestamptz,
    last_error  text NOT NULL DEFAULT ''
);
