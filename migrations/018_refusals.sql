-- +goose Up
-- A request that was refused is kept from every later fix of its pull request.
ALTER TABLE commands
    ADD number integer NOT NULL DEFAULT 0,
    ADD voids  text NOT NULL DEFAULT ''; -- the key of that request, or of all in its comment
CREATE INDEX commands_voiding ON commands (repo_id, number) WHERE voids <> '';

ALTER TABLE status_comments ADD routine boolean NOT NULL DEFAULT false; -- it shows mere progress, and asks nothing of anyone
