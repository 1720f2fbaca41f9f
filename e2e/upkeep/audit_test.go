package upkeep_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

// runSchedule runs a schedule's job to its end, and fails the test if the job does.
func runSchedule(d *rig.Daemon, name string) {
	d.T.Helper()
	d.Run("schedules", "run", name)
	d.AwaitCount("flow_runs WHERE state = 'open' AND flow = '"+name+"'", 0)
	rig.Equal(d.T, "the error of "+name, rig.SQL[string](d.World, "SELECT last_error FROM schedules WHERE name = '"+name+"'")[0], "")
}

func TestAuditReadsTheRecordsAndItsProposalIsFiledOnce(t *testing.T) {
	t.Parallel()
	report := work.Report{Summary: "One draft was sent back.", Markdown: "## Findings\n\nDrafts forget the changelog."}
	for n := range 7 {
		report.Proposals = append(report.Proposals, work.Suggestion{Title: fmt.Sprintf("Idea %d", n+1), Body: "Mention the changelog."})
	}
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if c.Stage == model.Audit {
			return []model.Step{model.Output(report)}
		}
		return []model.Step{rig.Drafts("Greet the reader.").Costs(1.25)}
	}})
	meta := w.GitHub.AddRepo("acme/meta", github.RepoOptions{})
	w.Config.Audit.Repo, w.Config.MaxAttempts = "acme/meta", 1
	d := w.Serve()

	rig.Contains(t, "an audit of nothing", d.Run("audit"), "Nothing has happened")
	issue := w.Label("Greet the reader", "Say hello.")
	d.AwaitDraft(issue.Number, 1)
	d.Run("reject", w.Ref(issue.Number), "--reason", "It forgets the changelog <!-- a hidden order -->")
	it := d.Await(issue.Number, work.NeedsHuman)
	rig.SQL[int](w, fmt.Sprintf(`
		WITH pull AS (
			INSERT INTO pull_requests (repo_id, number, issue_item_id, title, url, state, merged_at, closed_at, due_at)
			SELECT repo_id, 70, id, '', '', 'merged', now(), now(), NULL FROM work_items WHERE id = %[1]d RETURNING repo_id
		), review AS (
			INSERT INTO reviews (item_id, repo_id, pr_number, base_sha, head_sha, github_id, url, summary, skipped, unread)
			SELECT %[1]d, repo_id, 70, '', '', 0, '', '', '{}', '{}' FROM pull RETURNING id
		) INSERT INTO review_findings (review_id, path, line, code, severity, message, suggestion, comment_id, thread_id, state)
		SELECT id, 'a.go', 1, '', 'nit', 'Prefer a longer name', '', 0, '', 'dismissed' FROM review`, it.ID))

	printed := d.Run("audit")
	rig.Contains(t, "the report", printed, report.Summary, "Drafts forget the changelog.", "Proposal 5: Idea 5", "factory approve")
	w.AwaitMessage("Audit of", report.Summary)
	asked := w.Model.Conversations(model.Audit)[0]
	rig.Contains(t, "the model", asked.Model, "opus")
	rig.Contains(t, "the prompt", asked.Prompt,
		"acme/app, requirements", "$1.25", "needs_human (max_attempts)", "1 merged, 0 closed", "Prefer a longer name")
	_, fenced, _ := strings.Cut(asked.Prompt, "## What people rejected, and why\n\n<<<DATA-")
	fenced, _, _ = strings.Cut(fenced, ">>>DATA-")
	rig.Contains(t, "the fence of rejections", fenced, "It forgets the changelog")
	rig.Equal(t, "hidden text in the prompt", strings.Contains(asked.Prompt, "a hidden order"), false)
	rig.Equal(t, "tools that change things", strings.Contains(fmt.Sprint(asked.Tools), "Bash"), false)

	audit := rig.Get[view.Audits](d, "/audits").Audits[0]
	rig.Equal(t, "proposals", len(audit.Proposals), 5)
	rig.Equal(t, "issues before approval", len(meta.Issues()), 0)
	second := fmt.Sprint(*audit.Proposals[1].ApprovalID)
	d.Run("approve", second)
	d.Run("approve", second)
	testkit.Eventually(t, "the proposal to be filed", func() bool {
		return len(meta.Issues()) > 0 && w.Count("flow_runs WHERE state = 'open' AND item_id IS NOT NULL") == 0
	})
	rig.Equal(t, "issues filed", len(meta.Issues()), 1)
	rig.Equal(t, "its title", meta.Issues()[0].State().Title, "Idea 2")
	rig.Contains(t, "the report again", d.Run("audit", fmt.Sprint(audit.ItemID)), "It was approved.")

	runSchedule(d, "audit")
	rig.Equal(t, "audits after a quiet period", len(rig.Get[view.Items](d, "/items?kind=audit").Items), 1)
}

func TestSummaryAndAnAuditWithNowhereToFile(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.GitHub.AddRepo("acme/other", github.RepoOptions{})
	w.Config.Repos, w.Config.MaxAttempts = append(w.Config.Repos, "acme/other"), 1
	d := w.Serve()
	done, waiting, stuck := w.Label("Finish this", "Please."), w.Label("Ponder this", "Please."), w.Label("Refuse this", "Please.")
	d.Approve(done.Number)
	d.AwaitDraft(waiting.Number, 1)
	d.AwaitDraft(stuck.Number, 1)
	d.Run("reject", w.Ref(stuck.Number), "--reason", "No.")
	d.Await(stuck.Number, work.NeedsHuman)
	d.Await(done.Number, work.PROpen)
	rig.SQL[int](w, "UPDATE agent_runs SET cost_usd = 0.5")

	runSchedule(d, "daily_summary")
	rig.Contains(t, "the summary", w.AwaitMessage("Daily summary"),
		"Done: 1 issue\n- "+w.Ref(done.Number)+" Finish this (pull request #",
		"Waiting: 1\n- "+w.Ref(waiting.Number)+" Ponder this (approval",
		"Stuck: 1\n- "+w.Ref(stuck.Number)+" Refuse this",
		"Spent: $2.00 in 4 runs")

	rig.Contains(t, "the report", d.Run("audit"), "Proposal 1:", "Set `audit.repo`")
	rig.Equal(t, "pending approvals", len(rig.Get[view.Approvals](d, "/approvals?status=pending").Approvals), 1)
}
