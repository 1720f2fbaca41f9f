-- +goose Up
-- Rows outlive their items, since they are the account of what was spent.
CREATE TABLE agent_runs (
    id                 bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id            bigint REFERENCES work_items ON DELETE SET NULL,
    budget_id          bigint,
    repo_id            bigint,
    flow_run_id        bigint NOT NULL,
    job_id             bigint NOT NULL,
    instance_id        text NOT NULL,
    stage              text NOT NULL,
    task               text NOT NULL, -- runs of one item with the same task continue each other
    session_id         text NOT NULL,
    resumed            boolean NOT NULL,
    model              text NOT NULL,
    version            text NOT NULL DEFAULT '', -- Claude Code's; empty until it has started
    outcome            text NOT NULL DEFAULT 'running',
    message            text NOT NULL DEFAULT '',
    reply              bytea,
    refused_hosts      text[] NOT NULL DEFAULT '{}',

    reserved_usd       double precision NOT NULL,
    cost_usd           double precision NOT NULL DEFAULT 0, -- while running: what the stream has shown so far
    session_usd        double precision NOT NULL DEFAULT 0, -- Claude's own total for the conversation
    estimated          boolean NOT NULL,
    input_tokens       bigint NOT NULL DEFAULT 0,
    output_tokens      bigint NOT NULL DEFAULT 0,
    cache_read_tokens  bigint NOT NULL DEFAULT 0,
    cache_write_tokens bigint NOT NULL DEFAULT 0,
    turns              integer NOT NULL DEFAULT 0,

    started_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    ended_at           timestamptz
);
CREATE INDEX agent_runs_item ON agent_runs (item_id, id);
CREATE INDEX agent_runs_budget ON agent_runs (budget_id);
CREATE INDEX agent_runs_started ON agent_runs (started_at);
CREATE INDEX agent_runs_running ON agent_runs (id) WHERE ended_at IS NULL;

CREATE TABLE transcript_entries (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id  bigint NOT NULL REFERENCES agent_runs ON DELETE CASCADE,
    kind    text NOT NULL,
    summary text NOT NULL,
    text    text NOT NULL,
    at      timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX transcript_entries_run ON transcript_entries (run_id, id);
