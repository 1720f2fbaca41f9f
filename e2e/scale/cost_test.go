package scale_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// requestsForWork leaves out the polls, whose number goes by the time that a test takes.
func requestsForWork(w *rig.World) int {
	return len(w.GitHub.Requests()) - len(w.GitHub.Requests(github.RouteListIssues))
}

func TestTwoThousandCommentersCostNoRequestEach(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	issue := w.Repo.OpenIssue(w.Maintainer, "Greet the reader", "Say hello.")
	w.GitHub.DaysAgo(2, func() {
		for n := range 2000 {
			issue.Comment(w.GitHub.AddUser(fmt.Sprint("reader-", n)), "Me too.")
		}
	})
	late := w.GitHub.AddUser("late")
	w.Repo.Grant(late, github.Write)
	issue.Comment(late, "Say it in French.")
	issue.Label(w.Maintainer, w.Config.TriggerLabel)

	d := w.Serve()
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	atMost(t, "requests from the label to the pull request", requestsForWork(w), 199)
	for _, brief := range rig.SQL[string](w, "SELECT convert_from(result, 'UTF8') FROM flow_steps WHERE name = 'brief'") {
		rig.Contains(t, "the brief", brief, "Say it in French.")
		rig.Lacks(t, "the brief", brief, "Me too.")
	}
}

func TestAReplyReadsOnlyItsOwnThread(t *testing.T) {
	t.Parallel()
	const threads, asking = 500, 10
	w := rig.New(t, rig.Options{})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	w.Repo.Commit(w.Maintainer, "topic", "Add a list", github.Files{"list.txt": "one\n"})
	pull := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Title: "Add a list", Head: "topic"})
	remark := []github.LineComment{{Path: "list.txt", Line: 1, Body: "Why?"}}
	pull.Review(w.Outsider, github.Commented, "", slices.Repeat(remark, threads-asking)...)
	pull.Review(w.Maintainer, github.Commented, "", slices.Repeat(remark, asking)...)
	pull.Label(w.Maintainer, w.Config.FixLabel)

	w.Serve()
	w.AwaitCount("work_items WHERE kind = 'pr_fix' AND NOT active", 1)
	rig.Equal(t, "replies", len(w.GitHub.Requests(github.RouteReply)), asking)
	const pages = threads / 50
	atMost(t, "queries", len(w.GitHub.Requests(github.RouteGraphQL)), 3*pages+2*asking)
}

// copyPull tracks further pull requests as if they had the past of the one that factory opened.
const copyPull = `
	WITH items AS (
		INSERT INTO work_items (kind, repo_id, number, cycle, status, title, body, author, url, actor, triggered_at, pr_number)
		SELECT 'issue', repo_id, 100000 + n, 1, 'pr_open', 'Done', '', '', '', '', now(), n
		FROM pull_requests, generate_series(number + 1, number + %d) n RETURNING id, pr_number
	)
	INSERT INTO pull_requests SELECT copy.* FROM pull_requests p, items,
		jsonb_populate_record(p, jsonb_build_object('number', pr_number, 'issue_item_id', id)) copy`

func TestOneMergeDoesNotHaveEveryPullRequestRead(t *testing.T) {
	t.Parallel()
	const pulls, atRest = 300, "pull_requests WHERE ready AND fingerprint <> '' AND due_at IS NULL AND ci_due_at IS NULL"
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	w.Config.Review.Auto = false
	w.Repo.SetRules(github.Rule{Branches: "main", RequiredChecks: []string{"test"}})
	d, issue := w.Serve(), w.Label("Greet the reader", "Say hello.")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	head := w.Repo.Pulls()[0].State().HeadSHA
	w.Repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
	testkit.Eventually(t, "the pull request to be at rest", func() bool {
		rig.SQL[int](w, "UPDATE pull_requests SET ci_since = now() - interval '1 day', listed_at = now() + interval '1 hour', recheck_at = now()")
		return w.Count(atRest) == 1
	})
	d.Stop()

	for n := range pulls - 1 {
		w.Repo.ForcePush(w.Account, fmt.Sprint("factory/", n), head)
	}
	w.GitHub.DaysAgo(1, func() {
		for n := range pulls - 1 {
			w.Repo.OpenPull(w.Account, github.PullOptions{Head: fmt.Sprint("factory/", n)})
		}
	})
	rig.SQL[int](w, "UPDATE pull_requests SET head_seen_at = now() - interval '1 day', recheck_at = now() + interval '1 hour'")
	rig.SQL[int](w, fmt.Sprintf(copyPull, pulls-1))
	w.Repo.Commit(w.Maintainer, "other", "Add a file", github.Files{"other.txt": "other\n"})
	w.Repo.SetCheck("other", github.Check{Name: "test", Conclusion: github.Success})
	other := w.Repo.OpenPull(w.Maintainer, github.PullOptions{Head: "other"})
	w.Serve()
	w.AwaitRequests(github.RouteListIssues, 2)

	w.GitHub.ClearRequests()
	other.Merge(w.Maintainer)
	w.AwaitCount("pull_requests WHERE base_hint_at > now() - interval '1 hour' AND recheck_at > now() + interval '1 minute'", pulls)
	w.AwaitCount(atRest, pulls)
	atMost(t, "requests after the merge", requestsForWork(w), 99)
}
