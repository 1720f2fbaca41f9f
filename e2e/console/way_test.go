package console_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// bumpyRoad scripts a review that fails until it is retried, and a repair that gives up until it is told how.
func bumpyRoad(reviewWorks func() bool) model.Script {
	return rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case c.Stage == model.Implement:
			return []model.Step{model.Write("greeting.txt", "helo\n").Saying("I add the greeting."), rig.Implements("done", "It greets.")}
		case c.Stage == model.Review && !reviewWorks():
			return []model.Step{model.Refuse()}
		case c.Stage == model.Review:
			return []model.Step{rig.Reply(`{"summary": "It greets.", "threads": [],
				"findings": [{"path": "greeting.txt", "line": 1, "severity": "nit", "message": "A capital would be kinder."}]}`)}
		case strings.Contains(c.FirstPrompt, "Change the fixture"):
			return []model.Step{model.Bash("echo hello | tee greeting.txt fixture.txt"), rig.Reply(`{"outcome": "done", "summary": "Mended.", "commit_subject": "Spell it"}`)}
		}
		return []model.Step{rig.Reply(`{"outcome": "blocked", "summary": "The fixture and the issue disagree.", "commit_subject": ""}`)}
	})
}

func TestOnePageFollowsAnIssueToItsMerge(t *testing.T) {
	t.Parallel()
	var reviewWorks atomic.Bool
	w := rig.New(t, rig.Options{Script: bumpyRoad(reviewWorks.Load), Repo: github.RepoOptions{Files: github.Files{
		".factory.yaml": "protected_paths: [fixture.txt]\nchecks: [cat greeting.txt]\n",
	}}})
	w.CarryPulls()
	d := w.Serve()
	b, me := signedInBrowser(t, d, 1280), operator(d)
	issue := w.Label("Greet the reader", "Please.")
	way := itemPath(d.AwaitDraft(issue.Number, 1).ID)
	filedUnder := func(state work.StandingState) {
		t.Helper()
		for _, other := range work.StandingStates() {
			listed := strings.Contains(me.get("/items?state="+string(other)).html, way+`"`)
			rig.Equal(t, "listed as "+string(other), listed, other == state)
		}
	}
	b.open(d.API.URL + way)
	b.press("#why a.primary")
	b.press("#approve")

	b.see("#why", "its review, item 2", "Retry")
	filedUnder(work.StandNeedsPerson)
	b.examine("review-stopped")
	reviewWorks.Store(true)
	b.press("#retry")
	b.see("#findings", "A capital would be kinder.")

	pull := w.Repo.Pulls()[0]
	first := pull.State().HeadSHA
	red := github.Check{Name: "spelling", Conclusion: github.Failure, Log: "helo is no word\n"}
	w.Repo.SetCheck(first, red)
	testkit.Eventually(t, "the rerun", func() bool {
		return slices.ContainsFunc(w.Repo.Checks(first), func(c github.Check) bool { return c.Conclusion == "" })
	})
	w.Repo.SetCheck(first, red)
	b.see("#why", "its repair, item 3", "The fixture and the issue disagree.")
	b.see("#ci", "Failed", "spelling")
	b.examine("repair-stopped")
	b.write("#why [name=note]", "Change the fixture")
	b.press("#retry")

	b.see("#why", "its repair, item 3", "Read and decide")
	filedUnder(work.StandNeedsDecision)
	b.press("#why a.primary")
	b.see(".changes", "fixture.txt")
	b.examine("change")
	b.press("#approve")

	testkit.Eventually(t, "the push", func() bool { return pull.State().HeadSHA != first })
	head := pull.State().HeadSHA
	b.see("#criteria", rig.Criterion, "The check reads the file.")
	b.see("#commit-verdict", head[:7], "passed")
	b.see(".changes", head[:7], "fixture.txt", "hello")
	w.Repo.SetCheck(head, github.Check{Name: "spelling", Conclusion: github.Success})
	b.see("#standing", "Ready to merge")
	b.see("#ci", head[:7], "Passed")
	rig.Equal(t, "an old failure shows", b.holds(`/Failed|Needs a person/.test(`+one("main")+`.innerText)`), false)
	filedUnder(work.StandReady)
	b.examine("ready")
	me.get(way+"?tab=checks").is(http.StatusOK, "CI on commit "+head[:7], "Commit "+head[:7], "hello").lacks("No check has run")

	pull.Merge(w.Maintainer)
	b.see("#standing", "Merged")
	filedUnder(work.StandMerged)
}

func TestTheOtherPagesAreAccessible(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.Config.MaxAttempts = 1
	d := w.Serve()
	me := operator(d)
	stopped, built := w.Label("Export the invoices as CSV", ""), w.Label("あいさつを日本語にする", "")
	waiting := w.Label("Retry an upload that times out", "")
	w.Repo.OpenIssue(w.Outsider, "Not allowed", "", w.Config.TriggerLabel)
	d.Run("reject", fmt.Sprint(d.AwaitDraft(stopped.Number, 1).Approvals[0].ID), "--reason", "Too vague")
	d.Approve(built.Number)
	way := itemPath(d.Await(built.Number, work.PROpen).ID)
	audit := me.post("/reports/audits", nil).path
	testkit.Eventually(t, "the audit", func() bool { return strings.Contains(me.get(audit).html, "Read the report") })
	d.Run("hold", "--for", "1h", "--reason", "A release")

	// A proposal goes by its own title, wherever it is listed.
	me.get("/").is(http.StatusOK, "New issue to decide", `">Explain in the README`).lacks(">Audit of")
	rig.Contains(t, "the list", d.Run("approvals"), "Explain in the README")

	me.get(way+"?tab=transcript").is(http.StatusOK, "handed to factory", "Edit the code").lacks("StructuredOutput", "kept work", ">Order<")

	b := openBrowser(t, 1280, false)
	b.open(signInLink(d))
	b.examine("signin")
	b.press("#sign-in")
	b.see("#inbox")
	for name, path := range map[string]string{
		"inbox": "/", "items": "/items", "transcript": way + "?tab=transcript", "checks": way + "?tab=checks", "new": "/new", "system": "/system",
		"reports": "/reports", "audit": strings.Replace(audit, "/items", "/reports/audits", 1), "missing": "/nothing",
	} {
		b.open(d.API.URL + path)
		b.examine(name)
	}
	b.open(d.API.URL + approvalPath(d.AwaitDraft(waiting.Number, 1).Approvals[0]))
	b.examine("draft")
	b.press("#editor summary")
	b.examine("editor")
}
