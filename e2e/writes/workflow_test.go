package writes_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

const workflow = ".github/workflows/ci.yml"

// outdatedWorld has a token without the Workflows permission, and a base that gains some files as the first push arrives.
func outdatedWorld(t *testing.T, opts rig.Options, settings string, meanwhile github.Files) *rig.World {
	t.Helper()
	opts.Repo.Files = github.Files{workflow: "on: push\n", config.RepoFile: settings}
	w := rig.New(t, opts)
	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{NoWorkflows: true})
	meanwhile[workflow] = "on: pull_request\n"
	w.GitHub.Once(github.RouteGitPush, github.Fault{Before: func() { w.Repo.Commit(w.Maintainer, "main", "Change CI", meanwhile) }})
	return w
}

func TestAnApprovedChangeMovesOntoABaseWithNewerWorkflows(t *testing.T) {
	t.Parallel()
	w := outdatedWorld(t, rig.Options{}, "checks: ['test -d notes']\nprotected_paths: ['notes/**']", github.Files{})
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	awaitChangeRequest(d, issue.Number)
	d.Approve(issue.Number)
	rig.Equal(t, "editing runs", editingRuns(d.Await(issue.Number, work.PROpen)), 1)

	pull := w.Repo.Pulls()[0].State()
	rig.Equal(t, "the workflow", w.PushedFile(workflow), "on: pull_request\n")
	rig.Equal(t, "commits ahead and behind", fmt.Sprint(len(w.Repo.Log("main.."+pull.Head)), len(w.Repo.Log(pull.Head+"..main"))), "1 0")
	rig.Equal(t, "the commit of the verdict", rig.SQL[string](w, "SELECT verdict->>'sha' FROM item_commits")[0], pull.HeadSHA)
	rig.Contains(t, "the description", pull.Body, "`test -d notes` passed")
}

func TestAMovedChangeThatFailsItsChecksGoesBackToTheAgent(t *testing.T) {
	t.Parallel()
	script := rig.Implementing(model.Always(model.Bash("cp wanted.txt greeting.txt || echo hello > greeting.txt"), rig.Implements("done", "Greets.")))
	const check = "checks: ['test ! -e wanted.txt || test ! -e greeting.txt || cmp wanted.txt greeting.txt']"
	w := outdatedWorld(t, rig.Options{Script: script}, check, github.Files{"wanted.txt": "bonjour\n"})
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	rig.Equal(t, "the greeting", w.PushedFile("greeting.txt"), "bonjour\n")
}

func TestAChangeThatCannotMoveStopsWithTheTrueCause(t *testing.T) {
	t.Parallel()
	w := outdatedWorld(t, rig.Options{}, "", github.Files{"notes/greet.md": "by hand\n"})
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.NeedsHuman)
	rig.Equal(t, "reason", it.Reason, "workflow_permission")
	rig.Contains(t, "the cause", it.ReasonMessage, "older workflows", "notes/greet.md")
}
