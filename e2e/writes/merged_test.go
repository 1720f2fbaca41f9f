package writes_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestAMergeIntoAnotherBranchClosesTheIssue(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{config.RepoFile: "base_branch: develop"}}})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	w.Repo.Commit(w.Maintainer, "develop", "Branch off", github.Files{"develop.txt": "1\n"})
	d := w.Serve()
	merged := func(title string, before func(*github.Issue, *github.Pull)) *github.Issue {
		issue := w.Label(title, "")
		d.Approve(issue.Number)
		d.Await(issue.Number, work.PROpen)
		pull := w.Repo.Pulls()[len(w.Repo.Pulls())-1]
		before(issue, pull)
		pull.Merge(w.Maintainer)
		w.AwaitCount(fmt.Sprintf(`pull_requests WHERE number = %d AND state = 'merged'
			AND NOT EXISTS (SELECT FROM flow_runs WHERE flow = 'close-issue' AND state = 'open')`, pull.Number), 1)
		return issue
	}
	stands := func(issue *github.Issue) string { return fmt.Sprint(issue.State().Open, len(issue.Comments())) }

	plain := merged("Plain", func(*github.Issue, *github.Pull) {})
	rig.Equal(t, "open, and comments", stands(plain), "false 2")
	rig.Contains(t, "the pointer", plain.Comments()[1].Body, "#2", "`develop`")

	partly := merged("Partly", func(i *github.Issue, p *github.Pull) { p.Edit(w.Maintainer, fmt.Sprintf("Part of #%d.", i.Number)) })
	rig.Equal(t, "without the keyword", stands(partly), "true 1")
	byHand := merged("By hand", func(i *github.Issue, _ *github.Pull) { i.Close(w.Maintainer) })
	rig.Equal(t, "closed before", stands(byHand), "false 1")
	rig.Equal(t, "closings sent", len(w.GitHub.Requests(github.RouteUpdateIssue)), 1)

	w.GitHub.Intercept(on(github.RouteUpdateIssue, github.Fault{Status: http.StatusForbidden}))
	refused := merged("Refused", func(*github.Issue, *github.Pull) {})
	rig.Contains(t, "the notice", d.AwaitNotice("issue_not_closed").Message, w.Ref(refused.Number))
}
