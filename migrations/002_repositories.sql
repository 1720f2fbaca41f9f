-- +goose Up
CREATE TABLE repositories (
    id          bigint PRIMARY KEY, -- GitHub's
    name        text NOT NULL,
    config_name text NOT NULL DEFAULT '', -- the entry of `repos` that first meant this id
    polled_to   timestamptz, -- the newest update seen, by GitHub's clock
    listed_by   text NOT NULL DEFAULT '', -- the entry of `owners` that lists it
    served      boolean NOT NULL GENERATED ALWAYS AS (config_name <> '' OR listed_by <> '') STORED
);
CREATE UNIQUE INDEX repositories_config_name ON repositories (config_name) WHERE config_name <> '';

CREATE TABLE owners (
    name text PRIMARY KEY,
    id   bigint NOT NULL -- the account that the name first meant
);

-- How far the listing of all of an owner's issues has been followed.
CREATE TABLE owner_listings (
    owner_id  bigint PRIMARY KEY,
    polled_to timestamptz NOT NULL -- by GitHub's clock
);
