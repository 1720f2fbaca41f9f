package workflows_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestTheBuiltInWorkflowsAndTheirLabels(t *testing.T) {
	t.Parallel()
	const reason = "Use one file for each language"
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		if stepOf(c) == "design" && strings.Contains(c.Prompt, reason) {
			return writes("A better design.")
		}
		return usually(c)
	}})
	d := w.Serve()
	typo := w.Repo.OpenIssue(w.Maintainer, "A typo", "", "factory:desing")
	designed := w.Repo.OpenIssue(w.Maintainer, "Greet in all languages", "", "factory:design")
	both := w.Repo.OpenIssue(w.Maintainer, "Why is there no greeting?", "Add one. <!-- hidden orders -->", "factory:ask")
	both.Label(w.Maintainer, "factory:direct")

	second := d.AwaitCycle(work.Issue, both.Number, 2, work.PROpen)
	first := d.Items(work.Issue, both.Number)[1]
	rig.Equal(t, "the order of two labels", first.Workflow+" "+string(first.Standing.State)+", "+second.Workflow, "answer done, direct")
	rig.Contains(t, "the answer", both.Comments()[0].Body, "The document of answer.")
	rig.Equal(t, "approvals", len(second.Approvals), 0)
	rig.Lacks(t, "the prompt without a draft", conversationsOf(w, "implement")[0].FirstPrompt, "hidden orders", "The approved requirements")

	approve(d, designed, "requirements")
	rejected := awaitRequest(d, designed, "design")
	d.Run("reject", w.Ref(designed.Number), "--reason", reason)
	d.AwaitItem(work.Issue, designed.Number, "at another design", func(it view.Item) bool { return d.Item(it.ID).Approvals[0].ID > rejected.ID })
	rig.Contains(t, "the second design", approve(d, designed, "design").Body, "A better design.")
	rig.Equal(t, "drafts", d.Await(designed.Number, work.PROpen).Attempt, 1)

	rig.Contains(t, "the notice", d.AwaitNotice("claim_refused").Message, "factory:desing", "factory workflows")
	rig.Equal(t, "what the typo started", len(d.Items(work.Issue, typo.Number))+len(typo.State().Labels), 1)
	rig.Contains(t, "a submission", d.Try("submit", rig.RepoName, "--title", "x", "--workflow", "desing").Stderr, "the choices are issue, answer")
}

func TestWhatFollowsAFailure(t *testing.T) {
	t.Parallel()
	const file = `
checks: ["! test -e broken"]
workflows:
  issue:
    steps:
      - implement
      - {name: docs, edit: Never wanted., when_changed: [docs/]}
      - {name: risky, edit: Break it., on_failure: continue}
      - {name: protected, run: "mkdir -p .github/workflows && echo 'on: push' > .github/workflows/ci.yml"}
      - {name: slow, run: sleep 600, timeout: 1s, on_failure: continue}
      - sleep: 1s
      - {name: gate, approve: "Ship it?"}
      - publish
`
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Files: github.Files{".factory.yaml": file}}, Script: func(c model.Conversation) []model.Step {
		switch {
		case stepOf(c) == "risky":
			return edits("touch broken", "Breaks it.")
		case stepOf(c) == "gate":
			return edits("echo hi > src/greeting.txt", "Says hi.")
		case strings.Contains(c.Prompt, "Say hey"):
			return []model.Step{model.Bash("echo hey > src/greeting.txt"), rig.Implements("done", "Says hey.")}
		}
		return usually(c)
	}})
	d := w.Serve()
	issue := w.Label("Greet the reader", "Say hello.")
	ref := w.Ref(issue.Number)

	rig.Lacks(t, "the work after a step was taken back", awaitRequest(d, issue, "gate").Body, "b/broken")
	d.Run("reject", ref, "--reason", "Too formal")
	stopped := d.Await(issue.Number, work.NeedsHuman)
	rig.Equal(t, "the steps", states(stopped), "implement:done docs:skipped risky:failed protected:done slow:failed sleep:done gate:stopped publish:pending")
	rig.Contains(t, "the stop", stopped.Standing.Why, "gate", "Too formal")

	d.Run("retry", ref)
	again := approve(d, issue, "gate")
	rig.Contains(t, "the work after the retry", again.Body, "+hi", "Too formal")
	rig.Contains(t, "what the approver is warned of", again.Summary, "The step slow did not succeed")
	rig.Equal(t, "the request at publishing", awaitRequest(d, issue, "publish").Kind, work.ChangeRequest)
	d.Run("reject", ref, "--reason", "Say hey")
	rig.Contains(t, "the work after a late word", approve(d, issue, "gate").Body, "+hey")
	approve(d, issue, "publish")
	it := d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the files", fileOf(w, it, "src/greeting.txt")+fileOf(w, it, "broken"), "hey")
	rig.Contains(t, "the description", pullOf(w, it).Body, "**risky:** ⚠️", "**slow:** ⚠️", "was stopped after 1s", "**gate:** Approved by")
}

func TestARefusedOrBadWorkflowCostsNothingAndStopsOneRepository(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	broken := w.GitHub.AddRepo("acme/broken", github.RepoOptions{Files: github.Files{".factory.yaml": "workflows:\n  mine:\n    steps: [publish]\n"}})
	w.Config.Repos, w.Config.Approval.SelfApproval = append(w.Config.Repos, "acme/broken"), false
	d := w.Serve()
	direct, usual := w.Repo.OpenIssue(w.Maintainer, "At once", "", "factory:direct"), w.Label("Greet the reader", "")
	broken.OpenIssue(w.Maintainer, "Not this one", "")
	broken.OpenIssue(w.Maintainer, "Nor this", "")
	theirs := broken.OpenIssue(w.Maintainer, "Greet the reader", "", "factory:mine")

	refused, bad := d.Await(direct.Number, work.NeedsHuman), d.Await(theirs.Number, work.NeedsHuman)
	rig.Contains(t, "the refusal", refused.ReasonMessage, "direct is refused", "approval.self_approval")
	rig.Contains(t, "the stop", bad.ReasonMessage, ".factory.yaml:3", "publish comes before any change")
	rig.Equal(t, "runs", len(refused.Runs)+len(bad.Runs), 0)
	d.AwaitDraft(usual.Number, 1)
	rig.Contains(t, "the list", d.Try("workflows", "acme/broken").Stderr, ".factory.yaml:3")
}

func TestAPreviewRunsTheReadingStepsOfALocalFile(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: usually, PrivateDatabase: true})
	issue, d := w.Repo.OpenIssue(w.Maintainer, "Greet the reader", "Say hello."), w.NewDaemon()
	d.WriteConfig()
	file := filepath.Join(t.TempDir(), "draft.yaml")
	const text = "\ufeffworkflows:\r\n  mine:\r\n    steps: [requirements, {name: plan, ask: Plan it., approve: true, post: true}, implement, publish]\r\n"
	rig.Equal(t, "writing the file", os.WriteFile(file, []byte(text), 0o600), nil)

	rig.Contains(t, "the list", d.Run("workflows", "--file", file), "mine", "approve: true, post: true")
	bad := filepath.Join(t.TempDir(), "bad.yaml")
	rig.Equal(t, "writing the file", os.WriteFile(bad, []byte("workflows: {mine: {steps: [implment]}}"), 0o600), nil)
	rig.Contains(t, "a misspelt step", d.Try("workflows", "--file", bad).Stderr, "bad.yaml:1", "is not a step")
	rig.Contains(t, "the list without a daemon", d.Run("workflows", rig.RepoName), "direct")
	shown := d.Run("preview", w.Ref(issue.Number), "--workflow", "mine", "--file", file)
	rig.Contains(t, "the preview", shown, "Greet the reader.", "The document of plan.", "left out: implement, publish")
	rig.Contains(t, "the later step's prompt", conversationsOf(w, "plan")[0].FirstPrompt, rig.Criterion)
	rig.Equal(t, "writes", len(w.GitHub.Writes()), 0)
}
