// Package checks_test holds what factory says about a commit against what is true of it.
package checks_test

import (
	"maps"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

// tapRunner runs each script in tests/ after greet.sh, and reports in TAP. A syntax error there ends it at once.
const tapRunner = `. ./greet.sh
n=0 failed=0
for file in tests/*.sh; do
	n=$((n + 1))
	if (. "./$file"); then echo "ok $n - $file"; else printf '\033[31mnot ok\033[0m %s - %s\n' $n "$file"; failed=1; fi
done
echo "1..$n"
exit $failed
`

// project is a small repository with one green test, and more files.
func project(settings string, more github.Files) github.RepoOptions {
	files := github.Files{
		".factory.yaml": settings, "run": tapRunner,
		"greet.sh": "greet() { echo hello; }\n", "tests/greets.sh": `test "$(greet)" = hello` + "\n",
	}
	maps.Copy(files, more)
	return github.RepoOptions{Files: files}
}

const (
	addShout     = `echo 'shout() { echo HELLO; }' >> greet.sh`
	addShoutTest = `echo 'test "$(shout)" = HELLO' > tests/shouts.sh`
)

var done = rig.Implements("done", "Adds a shout.")

// inRounds has the implementer run one command in each round, and the last in all that follow.
func inRounds(commands ...string) model.Script {
	return rig.Implementing(func(c model.Conversation) []model.Step {
		return []model.Step{model.Bash(commands[min(c.Run-1, len(commands)-1)]), done}
	})
}

// journey is one issue on its way.
type journey struct {
	*rig.Daemon
	issue *github.Issue
}

// prepare sets the scene, in which nothing runs yet.
func prepare(t *testing.T, repo github.RepoOptions, commands ...string) *rig.World {
	t.Helper()
	return rig.New(t, rig.Options{Repo: repo, Script: inRounds(commands...)})
}

func label(d *rig.Daemon) journey { return journey{d, d.Label("Shout", "")} }

// implement takes one issue as far as its pull request.
func implement(t *testing.T, repo github.RepoOptions, commands ...string) (journey, view.ItemDetail) {
	t.Helper()
	j := label(prepare(t, repo, commands...).Serve())
	return j, j.approve(work.PROpen)
}

func (j journey) approve(until work.Status) view.ItemDetail {
	j.T.Helper()
	j.Approve(j.issue.Number)
	return j.Await(j.issue.Number, until)
}

// awaitBaseline waits for the draft, and for the checks on its base.
func (j journey) awaitBaseline() view.ItemDetail {
	j.T.Helper()
	return j.AwaitItem(work.Issue, j.issue.Number, "at its draft, with a baseline", func(it view.Item) bool {
		return it.Status == work.AwaitingApproval && j.Item(it.ID).Baseline != nil
	})
}

func (j journey) prompts(stage model.Stage) (prompts []string) {
	for _, c := range j.Model.Runs(stage) {
		prompts = append(prompts, c.Prompt)
	}
	return prompts
}

// round is the implementer's prompt in a round, from 1. It fails the test unless there were so many in all.
func (j journey) round(number, of int) string {
	j.T.Helper()
	prompts := j.prompts(model.Implement)
	if len(prompts) != of {
		j.T.Fatalf("there were %d rounds, want %d", len(prompts), of)
	}
	return prompts[number-1]
}

func (j journey) description() string { return j.Repo.Pulls()[0].State().Body }

func setups(w *rig.World) int { return w.Count("check_results WHERE purpose = 'setup'") }
