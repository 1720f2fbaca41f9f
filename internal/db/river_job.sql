-- River migrates this table itself. This tells sqlc of the columns that our queries use.
CREATE TABLE river_job (
    id           bigint PRIMARY KEY,
    priority     smallint NOT NULL,
    queue        text NOT NULL,
    state        text NOT NULL,
    attempted_at timestamptz,
    attempted_by text[],
    scheduled_at timestamptz NOT NULL,
    finalized_at timestamptz
);
