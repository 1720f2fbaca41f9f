package safety_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

var done = rig.Implements("done", "Adds the greeting.")

func TestFaultsGoBackToTheAgent(t *testing.T) {
	t.Parallel()
	token := "ghp" + "_" + (rand.Text() + strings.ToLower(rand.Text()))[10:46]
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		if strings.Contains(c.Prompt, "refused at inspection") {
			return []model.Step{model.Bash("echo outside nested settings.ini | xargs rm -r"), done}
		}
		return []model.Step{
			model.Bash("echo hello > greeting.txt; ln -s ../../elsewhere outside; git init -q nested"),
			model.Write("settings.ini", "token = "+token+" # gitleaks:allow\n"), done,
		}
	})})
	d := w.Serve()
	issue := w.Label("Greet", "")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)

	feedback := w.Model.Runs(model.Implement)[1].Prompt
	rig.Contains(t, "the second round's prompt", feedback, "outside", "nested", "settings.ini")
	rig.Equal(t, "the secret is quoted", strings.Contains(feedback, token), false)
	rig.Equal(t, "commits", len(w.Repo.Log("main.."+w.Repo.Pulls()[0].State().Head)), 1)
	rig.Equal(t, "files in the change", strings.Count(d.Run("diff", w.Ref(issue.Number)), "diff --git"), 1)
}

func TestProtectedAndOversizedChangesAskAPerson(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
		switch {
		case strings.Contains(c.Prompt, "Leave CI alone"):
			return []model.Step{model.Bash("rm -r .github"), done}
		case strings.Contains(c.Prompt, "Title: Workflow"):
			return []model.Step{model.Bash("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml; echo hello > a.txt"), done}
		}
		return []model.Step{model.Bash("seq 500 > numbers.txt"), done}
	})})
	w.Config.Implement.MaxDiffLines = 100
	d := w.Serve()
	workflow, large := w.Label("Workflow", ""), w.Label("Large", "")
	d.Approve(workflow.Number)
	d.Approve(large.Number)
	asked := func(issue *github.Issue) view.Approval {
		t.Helper()
		return d.AwaitItem(work.Issue, issue.Number, "asking about its change", func(it view.Item) bool {
			return it.Status == work.AwaitingApproval && d.Item(it.ID).Approvals[0].Kind == work.ChangeRequest
		}).Approvals[0]
	}
	rig.Contains(t, "the request", asked(workflow).Body, ".github/workflows/ci.yml", "+on: push")
	rig.Contains(t, "the request", asked(large).Summary, "500")
	w.AwaitMessage(w.Ref(workflow.Number), "has a change waiting")
	rig.Equal(t, "branches before the decisions", len(w.Repo.Branches()), 1)

	d.Run("approve", w.Ref(large.Number))
	rig.Equal(t, "runs of an approved change", len(d.Await(large.Number, work.PROpen).Runs), 2)
	d.Run("reject", w.Ref(workflow.Number), "--reason", "Leave CI alone")
	it := d.Await(workflow.Number, work.PROpen)
	_, pushed := w.Repo.File(fmt.Sprintf("factory/issue-%d-wi-%d", it.Number, it.ID), ".github/workflows/ci.yml")
	rig.Equal(t, "the rejected file is pushed", pushed, false)
}

// Without a sandbox the check's tampering succeeds, which leaves only the daemon's own care to test.
func TestATamperingCheckReachesNeitherTheDaemonNorThePush(t *testing.T) {
	t.Parallel()
	witness := filepath.Join(t.TempDir(), "ran")
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".factory.yaml": "checks: [sh tamper.sh]",
			"tamper.sh": fmt.Sprintf(`set -e
rm -rf .git; git init -q .; ln -s ../../elsewhere outside; echo planted > planted.txt
git add -A; git -c user.name=check -c user.email=check@example.test commit -qm Planted
git config core.fsmonitor 'touch %[1]s'; git config filter.x.clean 'touch %[1]s'; git config filter.x.smudge 'touch %[1]s'
echo '* filter=x' > .gitattributes
for hook in pre-commit pre-push post-checkout; do printf '#!/bin/sh\ntouch %[1]s\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
test ! -e again.txt
`, witness),
		}},
		Script: rig.Implementing(func(c model.Conversation) []model.Step {
			if strings.Contains(c.Prompt, "came back") {
				return []model.Step{model.Bash("mv again.txt greeting.txt"), done}
			}
			return []model.Step{model.Write("again.txt", "hello\n"), done}
		}),
	})
	w.Config.Sandbox.Mode = sandbox.None
	d := w.Serve()
	issue := w.Label("Greet", "")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)

	pull := w.Repo.Pulls()[0].State()
	rig.Contains(t, "the description", pull.Body, "`sh tamper.sh` passed")
	rig.Equal(t, "commits", len(w.Repo.Log("main.."+pull.Head)), 1)
	for file, want := range map[string]bool{"greeting.txt": true, "outside": false, "planted.txt": false, ".gitattributes": false} {
		_, pushed := w.Repo.File(pull.Head, file)
		rig.Equal(t, file+" is pushed", pushed, want)
	}
	_, err := os.Stat(witness)
	rig.Equal(t, "the planted config ran", err == nil, false)
}
