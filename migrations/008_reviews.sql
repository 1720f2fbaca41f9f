-- +goose Up
-- A review that factory posted.
CREATE TABLE reviews (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id    bigint NOT NULL UNIQUE REFERENCES work_items ON DELETE CASCADE,
    repo_id    bigint NOT NULL REFERENCES repositories ON DELETE CASCADE,
    pr_number  integer NOT NULL,
    base_sha   text NOT NULL, -- the merge base
    head_sha   text NOT NULL,
    github_id  bigint NOT NULL,
    url        text NOT NULL,
    summary    text NOT NULL,
    skipped    text[] NOT NULL, -- lockfiles, generated and binary files, which are never read
    unread     text[] NOT NULL, -- source that it did not get to; the next review reads it
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX reviews_pull ON reviews (repo_id, pr_number, id);

-- A finding has one row, under the review that first made it, however often it is found.
CREATE TABLE review_findings (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    review_id  bigint NOT NULL REFERENCES reviews ON DELETE CASCADE,
    path       text NOT NULL, -- empty if it is about the whole change
    line       integer NOT NULL,
    code       text NOT NULL, -- the text of that line, by which it is known after a shift
    severity   text NOT NULL CHECK (severity IN ('must', 'should', 'nit')),
    message    text NOT NULL,
    suggestion text NOT NULL,
    comment_id bigint NOT NULL, -- the first comment of its thread; 0 if it is in the review's body
    thread_id  text NOT NULL,
    -- A later review finds it fixed; a person dismisses it by resolving its thread.
    state      text NOT NULL CHECK (state IN ('open', 'fixed', 'dismissed'))
);
CREATE INDEX review_findings_review ON review_findings (review_id);
