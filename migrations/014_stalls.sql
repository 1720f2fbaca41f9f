-- +goose Up
-- Since when a run has been kept from finishing a step, and what it has been waiting for.
ALTER TABLE flow_runs
    ADD stalled_since timestamptz,
    ADD stalled_for   text NOT NULL DEFAULT '';

-- One row: the latest time that the database's clock has shown, by which a step back is noticed.
CREATE TABLE clock (
    single  boolean PRIMARY KEY DEFAULT true CHECK (single),
    seen_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO clock DEFAULT VALUES;
