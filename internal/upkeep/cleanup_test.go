package upkeep

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
)

// Each row is named for what should become of it.
const rows = `
INSERT INTO repositories (id, name) VALUES (1, 'acme/app');
INSERT INTO work_items (id, title, kind, number, status, resume_status, parent_id, budget_id, pr_number, updated_at, repo_id, cycle, body, author, url, actor, triggered_at)
OVERRIDING SYSTEM VALUE
SELECT id, title, kind, number, status, resume, parent, budget, pr, now() - days * interval '1 day', 1, 1, '', '', '', '', now() FROM (VALUES
	(1, 'gone: old', 'issue', 1, 'cancelled', '', NULL::int, NULL::int, 0, 100),
	(2, 'kept: recent', 'issue', 2, 'cancelled', '', NULL, NULL, 0, 80),
	(3, 'kept: active', 'issue', 3, 'implementing', '', NULL, NULL, 0, 100),
	(4, 'kept: a proposal is pending', 'pr_fix', 4, 'reviewed', '', NULL, NULL, 0, 100),
	(5, 'kept: a flow is open', 'pr_fix', 5, 'reviewed', '', NULL, NULL, 0, 100),
	(6, 'kept: its budget is in use', 'pr_review', 6, 'reviewed', '', NULL, NULL, 0, 100),
	(7, 'kept: its follow-up is active', 'pr_fix', 6, 'rereview_requested', '', 6, 6, 0, 100),
	(8, 'kept: the follow-up', 'pr_review', 6, 'reviewing', '', 7, 6, 0, 100),
	(9, 'kept: its pull request is open', 'issue', 9, 'pr_open', '', NULL, NULL, 109, 100),
	(10, 'kept: on that pull request', 'pr_review', 109, 'reviewed', '', NULL, NULL, 0, 100),
	(11, 'kept: merged lately', 'issue', 11, 'pr_open', '', NULL, NULL, 111, 100),
	(12, 'gone: merged long ago', 'issue', 12, 'pr_open', '', NULL, NULL, 112, 100),
	(13, 'gone: its follow-up', 'pr_review', 112, 'reviewed', '', 12, 12, 0, 100),
	(14, 'kept: on a tracked pull request', 'pr_review', 114, 'reviewed', '', NULL, NULL, 0, 100),
	(15, 'kept: what tracks it', 'pr_fix', 114, 'reviewed', '', NULL, NULL, 0, 10),
	(16, 'gone: on an untracked pull request', 'pr_review', 116, 'reviewed', '', NULL, NULL, 0, 100),
	(17, 'kept: stopped', 'issue', 17, 'failed', 'implementing', NULL, NULL, 0, 40)
) v (id, title, kind, number, status, resume, parent, budget, pr, days);
INSERT INTO work_items (id, title, kind, number, status, updated_at, repo_id, cycle, body, author, url, actor, triggered_at)
OVERRIDING SYSTEM VALUE
SELECT n, 'gone: one of several batches', 'issue', n, 'cancelled', '2000-01-01', 1, 1, '', '', '', '', now() FROM generate_series(1000, 1500) n;

INSERT INTO approval_requests (item_id, kind, key, digest, summary, body, payload, expires_at) VALUES (4, 'issue_proposal', '', '', '', '', '{}', now());
INSERT INTO pull_requests (repo_id, url, created_at, number, issue_item_id, state, closed_at, title) VALUES
	(1, '', '2000-01-01', 109, 9, 'open', NULL, 'kept: open'),
	(1, '', '2000-01-01', 111, 11, 'merged', now(), 'kept: merged lately'),
	(1, '', '2000-01-01', 112, 12, 'merged', '2000-01-01', 'gone: merged long ago'),
	(1, '', '2000-01-01', 114, NULL, 'open', NULL, 'kept: tracked'),
	(1, '', '2000-01-01', 116, NULL, 'open', NULL, 'gone: untracked');
INSERT INTO flow_runs (flow, input, lane, party, item_id, state, ended_at, key) VALUES
	('', '', '', 0, 5, 'open', NULL, 'kept: open'),
	('', '', '', 0, 3, 'done', '2000-01-01', 'kept: of an active item'),
	('', '', '', 0, 17, 'failed', '2000-01-01', 'kept: for a retry'),
	('', '', '', 0, 2, 'done', now(), 'kept: recent'),
	('', '', '', 0, 2, 'done', '2000-01-01', 'gone: old'),
	('', '', '', 0, NULL, 'done', '2000-01-01', 'gone: of no item');
INSERT INTO agent_runs (item_id, ended_at, task, reply, flow_run_id, job_id, instance_id, stage, session_id, resumed, model, reserved_usd, estimated)
SELECT item, ended::timestamptz, transcript, reply::bytea, 0, 0, '', 'kept: the account', '', false, '', 0, false FROM (VALUES
	(1, '2000-01-01', 'gone: with its item', 'gone: with its item'),
	(2, '2000-01-01', 'gone: old', 'gone: old'),
	(2, 'now', 'kept: recent', 'kept: recent'),
	(3, '2000-01-01', 'kept: of an active item', 'kept: of an active item'),
	(17, '2000-01-01', 'gone: of a stopped item', 'kept: for a retry')
) v (item, ended, transcript, reply);
INSERT INTO transcript_entries (run_id, kind, summary, text) SELECT id, '', '', task FROM agent_runs;
INSERT INTO notices (code, subject, created_at, cleared_at, message) VALUES
	('a', '', '2000-01-01', NULL, 'kept: standing'), ('b', '', '2000-01-01', now(), 'kept: recent'), ('c', '', '2000-01-01', '2000-01-01', 'gone: old');
INSERT INTO job_failures (flow, step, job_id, name, stack, item_id, last_at, message) VALUES
	('', '', 0, '', '', 3, '2000-01-01', 'kept: of an item that stays'),
	('', '', 0, '', '', NULL, now(), 'kept: recent'),
	('', '', 0, '', '', 1, '2000-01-01', 'gone: with its item');
INSERT INTO submissions (repo_id, digest, title, body, direct, actor, created_at, failure, key) VALUES
	(1, '', '', '', false, '', '2000-01-01', '', 'kept: still being tried'), (1, '', '', '', false, '', '2000-01-01', 'no', 'gone: given up');
INSERT INTO config_snapshots (config, saved_at, digest) VALUES
	('', '2000-01-01', 'kept: a run has it'), ('', now(), 'kept: an instance may use it'), ('', '2000-01-01', 'gone: unused');
UPDATE flow_runs SET config_digest = 'kept: a run has it' WHERE state = 'open';
INSERT INTO claims (repo_id, label_event_id, run_id, created_at) VALUES (1, 1, 1, '2000-01-01'), (1, 2, 0, now()), (1, 3, 0, '2000-01-01');
`

const names = `
SELECT 'item ' || title FROM work_items
UNION ALL SELECT 'pull request ' || title FROM pull_requests
UNION ALL SELECT 'flow ' || key FROM flow_runs
UNION ALL SELECT 'run ' || stage FROM agent_runs
UNION ALL SELECT 'reply ' || convert_from(reply, 'UTF8') FROM agent_runs WHERE reply IS NOT NULL
UNION ALL SELECT 'transcript ' || text FROM transcript_entries
UNION ALL SELECT 'notice ' || message FROM notices
UNION ALL SELECT 'failure ' || message FROM job_failures
UNION ALL SELECT 'submission ' || key FROM submissions
UNION ALL SELECT 'snapshot ' || digest FROM config_snapshots
UNION ALL SELECT 'claim ' || (ARRAY['kept: its flow is open', 'kept: recent', 'gone: old'])[label_event_id] FROM claims
ORDER BY 1`

func TestCleanDeletesOnlyWhatNothingNeeds(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	database := pgtest.Migrated(t)
	_, err := database.Pool.Exec(ctx, rows)
	check(err)
	list := func() []string {
		found, _ := database.Pool.Query(ctx, names)
		list, err := pgx.CollectRows(found, pgx.RowTo[string])
		check(err)
		return list
	}
	want := slices.DeleteFunc(list(), func(name string) bool { return strings.Contains(name, "gone: ") })

	check(Clean(ctx, database, config.Default(), slog.New(slog.DiscardHandler)))
	if got := list(); !slices.Equal(got, want) {
		t.Errorf("left:\n%s\n\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
