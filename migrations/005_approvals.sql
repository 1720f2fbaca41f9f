-- +goose Up
CREATE TABLE requirement_drafts (
    item_id    bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    attempt    integer NOT NULL,
    draft      json NOT NULL,
    sent_back  text NOT NULL DEFAULT '', -- why it was rejected or could not be implemented
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (item_id, attempt)
);

CREATE TABLE approval_requests (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    item_id     bigint NOT NULL REFERENCES work_items ON DELETE CASCADE,
    kind        text NOT NULL,
    key         text NOT NULL,
    status      text NOT NULL DEFAULT 'pending',
    digest      text NOT NULL,
    summary     text NOT NULL,
    body        text NOT NULL,
    payload     json NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    expires_at  timestamptz NOT NULL,
    decided_at  timestamptz,
    decided_by  text NOT NULL DEFAULT '',
    decided_via text NOT NULL DEFAULT '',
    note        text NOT NULL DEFAULT '', -- the approver's note, or the reason for rejecting
    reminded_of timestamptz, -- the deadline that people were reminded of

    -- For decisions by a comment on the issue.
    comments_unread    boolean NOT NULL DEFAULT true,
    issue_updated_at   timestamptz NOT NULL DEFAULT 'epoch',
    refused_command_id bigint NOT NULL DEFAULT 0, -- commands up to this comment are dealt with

    UNIQUE (item_id, key)
);
CREATE INDEX approval_requests_status ON approval_requests (status, id);
CREATE INDEX approval_requests_verdicts ON approval_requests (decided_at) INCLUDE (status) WHERE kind = 'requirements';
