package issues_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

var greet = []model.Step{model.Write("greeting.txt", "hello\n"), rig.Implements("done", "Adds the greeting.")}

func withSettings(yaml string) github.RepoOptions {
	return github.RepoOptions{Files: github.Files{".factory.yaml": yaml}}
}

func editingRuns(it view.ItemDetail) int {
	return len(slices.DeleteFunc(it.Runs, func(run view.AgentRun) bool { return run.Stage != "implement" }))
}

func TestNothingToPush(t *testing.T) {
	t.Parallel()
	const gap = "Two of the criteria contradict each other."
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case strings.Contains(c.Prompt, "Title: Gap"):
			return []model.Step{model.Write("half.txt", "half\n"), rig.Implements("requirements_gap", gap)}
		case strings.Contains(c.Prompt, "Title: Says done"):
			return []model.Step{rig.Implements("done", "It was there all along.")}
		}
		return []model.Step{rig.Implements("no_change", "It was there all along.")}
	})})
	d := w.Serve()
	clean, unclear := []*github.Issue{w.Label("Says no change", ""), w.Label("Says done", "")}, w.Label("Gap", "")
	for _, issue := range append(clean, unclear) {
		d.Approve(issue.Number)
	}
	for _, issue := range clean {
		it := d.Await(issue.Number, work.NeedsHuman)
		rig.Equal(t, "reason", it.Reason, "no_change")
		rig.Equal(t, "editing runs", editingRuns(it), 1)
		w.AwaitMessage(w.Ref(issue.Number), "It was there all along.")
	}
	clean[0].Close(w.Maintainer)
	d.Run("retry", w.Ref(clean[0].Number))
	rig.Equal(t, "editing runs after retrying a closed issue", editingRuns(d.Await(clean[0].Number, work.Cancelled)), 1)

	d.AwaitDraft(unclear.Number, 2)
	rig.Contains(t, "the next draft's prompt", w.Model.Conversations(model.Requirements)[3].Prompt, gap, "Greet the reader.")
	rig.Equal(t, "branches", fmt.Sprint(w.Repo.Branches()), "[main]")
}

func TestRoundsRunOutAndTheWorkIsKept(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Repo: withSettings("checks: ['test ! -e wrong.txt']"),
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			done := rig.Implements("done", "Tries.")
			if strings.Contains(c.Prompt, "Rename the file") {
				return []model.Step{model.Bash("mv wrong.txt right.txt"), done}
			}
			return []model.Step{model.Bash("echo more >> wrong.txt"), done}
		}),
	})
	w.Config.Implement.MaxRounds = 3
	d, busy := w.Serve(), w.Label("Busy", "")
	d.Approve(busy.Number)

	it := d.Await(busy.Number, work.NeedsHuman)
	rig.Equal(t, "with a new diff each time", fmt.Sprint(it.Reason, " ", editingRuns(it)), "rounds_exhausted 3")
	ref := w.Ref(busy.Number)
	w.AwaitMessage(ref, "needs a person", "test ! -e wrong.txt", "factory diff")
	rig.Contains(t, "the kept work", d.Run("diff", ref), "+more\n+more\n+more\n")
	rig.Equal(t, "branches", fmt.Sprint(w.Repo.Branches()), "[main]")

	d.Run("retry", ref, "--note", "Rename the file")
	d.Await(busy.Number, work.PROpen)
	right, _ := w.Repo.File(w.Repo.Pulls()[0].State().Head, "right.txt")
	rig.Equal(t, "the pushed work", right, "more\nmore\nmore\n")
	rig.Equal(t, "conversations, with the retry", len(w.Model.Conversations(model.Implement)), 1)
}

func TestBrokenRepositoriesSpendNothingNeedlessly(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: withSettings("chekcs: []")})
	d := w.Serve()
	issue := w.Label("Greet", "")
	mend := func(yaml string) {
		w.Repo.Commit(w.Maintainer, "main", "Mend the settings", github.Files{".factory.yaml": yaml})
		d.Run("retry", w.Ref(issue.Number))
	}
	it := d.Await(issue.Number, work.NeedsHuman)
	rig.Contains(t, "the cause", it.ReasonMessage, ".factory.yaml", "chekcs", "checks")
	rig.Equal(t, "runs with bad settings", len(it.Runs), 0)

	mend("setup: ['echo no such tool; exit 3']")
	d.Approve(issue.Number)
	it = d.Await(issue.Number, work.NeedsHuman)
	rig.Contains(t, "the cause", it.ReasonMessage, "no such tool", "exit status 3")
	rig.Equal(t, "editing runs after a failed setup", editingRuns(it), 0)

	mend("checks: ['false', 'test -f notes/greet.md']\ndraft: true")
	it = d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "editing runs with a check that was already red", editingRuns(it), 1)
	pull := w.Repo.Pulls()[0].State()
	rig.Contains(t, "the description", pull.Body, "`false` is unverified. It fails on the base commit", "`test -f notes/greet.md` passed")
	rig.Equal(t, "draft", pull.Draft, true)
	rig.Equal(t, "comments", len(issue.Comments()), 1)
}

func TestOneSlot(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, "Title: Slow") {
			return []model.Step{model.Wait(nil)}
		}
		return rig.Implementing(model.Always(greet...))(c)
	}})
	w.Config.Claude.Concurrency = 1
	d := w.Serve()
	waiting := w.Label("Waits for approval", "")
	d.Await(waiting.Number, work.AwaitingApproval)
	slow := w.Label("Slow", "")
	w.AwaitHeldAgent()

	late := w.Label("Labelled meanwhile", "")
	d.Await(late.Number, work.Drafting)
	d.Approve(waiting.Number)
	d.Await(waiting.Number, work.Implementing)
	rig.Equal(t, "conversations while the slot is taken", len(w.Model.Conversations()), 2)

	slow.Close(w.Maintainer)
	rig.Equal(t, "reason", d.Await(slow.Number, work.Cancelled).Reason, "closed")
	testkit.Eventually(t, "the agent to stop", func() bool { return w.Model.Waiting() == 0 })
	d.Await(waiting.Number, work.PROpen)
	d.Await(late.Number, work.AwaitingApproval)
	rig.Contains(t, "the description", w.Repo.Pulls()[0].State().Body, "None is configured")
}

func TestRefusalsOfGitHubAreNoDeadEnd(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: withSettings("base_branch: release")})
	released := w.Repo.Commit(w.Maintainer, "release", "Branch off", github.Files{"release.txt": "1\n"})
	w.Repo.SetRules(github.Rule{Branches: "factory/*", Signatures: true})
	d := w.Serve()
	issue := w.Label("Add a note", "")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.NeedsHuman)
	rig.Equal(t, "with signatures required", fmt.Sprint(it.Reason, " ", editingRuns(it)), "signature_required 0")

	w.Repo.SetRules()
	w.GitHub.Once(github.RouteCreatePull, github.Fault{Before: func() { w.Repo.DeleteBranch(w.Maintainer, "release") }})
	d.Run("retry", w.Ref(issue.Number))
	testkit.Eventually(t, "the refusal", func() bool {
		rig.SQL[int](w, "UPDATE flow_runs SET wake_at = now() WHERE state = 'open' AND job_id IS NULL") // between tries
		return d.Item(it.ID).Reason == "pull_request_refused"
	})
	w.Repo.ForcePush(w.Maintainer, "main", released) // as its merge would
	w.Repo.Commit(w.Maintainer, "main", "Use main", github.Files{".factory.yaml": ""})
	d.Run("retry", w.Ref(issue.Number))
	rig.Equal(t, "editing runs", editingRuns(d.Await(issue.Number, work.PROpen)), 1)
	rig.Equal(t, "base", w.Repo.Pulls()[0].State().Base, "main")
}

func TestARetryCanReplaceACommitThatWasRefused(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, "Say it in French") {
			return []model.Step{model.Bash("echo bonjour > greeting.txt"), rig.Implements("done", "Adds the greeting.")}
		}
		return greet
	})})
	clean := w.Repo.Head("main")
	w.Repo.Commit(w.Maintainer, "main", "Add what has to be wiped", github.Files{"private.txt": "private\n"})
	w.Repo.SetRules(github.Rule{Branches: "factory/*", NoCreation: true})
	d, issue := w.Serve(), w.Label("Greet", "")
	refusedAfter := func(what string, runs int) {
		t.Helper()
		it := d.Await(issue.Number, work.NeedsHuman)
		rig.Equal(t, what, fmt.Sprint(it.Reason, " ", editingRuns(it)), fmt.Sprint("push_refused ", runs))
	}
	d.Approve(issue.Number)
	refusedAfter("the first push", 1)
	d.Run("retry", w.Ref(issue.Number))
	refusedAfter("a plain retry", 1)
	d.Run("retry", w.Ref(issue.Number), "--note", "Say it in French")
	refusedAfter("a retry with a note", 2)
	rig.Contains(t, "the kept work", d.Run("diff", w.Ref(issue.Number)), "+bonjour")

	w.Repo.SetRules()
	w.Repo.ForcePush(w.Maintainer, "main", clean)
	d.Run("retry", w.Ref(issue.Number))
	rig.Equal(t, "editing runs after the base was rewritten", editingRuns(d.Await(issue.Number, work.PROpen)), 3)
	rig.Equal(t, "commits that the branch adds", len(w.Repo.Log("main.."+w.Repo.Pulls()[0].State().Head)), 1)
}
