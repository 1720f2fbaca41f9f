-- +goose Up
-- The container image in which an item works, so that a tag that moves does not change its tools.
CREATE TABLE image_pins (
    item_id bigint PRIMARY KEY REFERENCES work_items ON DELETE CASCADE,
    name    text NOT NULL,
    digest  text NOT NULL,
    retries integer NOT NULL -- the item's, when the name was looked up
);
