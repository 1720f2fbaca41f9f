package checks_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// carrying implements and fixes with one command each, and finds nothing in a review.
func carrying(implementing, fixing string) model.Script {
	return rig.Implementing(func(c model.Conversation) []model.Step {
		switch c.Stage {
		case model.Implement:
			return []model.Step{model.Bash(implementing), done}
		case model.Fix:
			return []model.Step{model.Bash(fixing), rig.Reply(`{"outcome": "done", "summary": "Mended.", "commit_subject": "Mend it", "replies": %s}`,
				rig.ForEachComment(c, `"decision": "fixed", "body": "It is mended."`))}
		}
		return []model.Step{rig.Reply(`{"summary": "It is fine.", "findings": [], "threads": []}`)}
	})
}

func askForFix(w *rig.World, pull *github.Pull) {
	pull.Comment(w.Maintainer, "Please mend it.")
	pull.Label(w.Maintainer, w.Config.FixLabel)
}

func TestWhatIsUnverifiedOrSkippedIsSaidEverywhere(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "make")
	w := rig.New(t, rig.Options{
		Repo:   project("checks: [make lint, sh run]", github.Files{"Makefile": "lint:\n\tabsent-linter greet.sh\n", "greet_test.go": "func TestA() {\n}\n"}),
		Script: carrying(addShout+`; sed -i '1a t.Skip()' greet_test.go; `+addShoutTest, "echo '# mended' >> greet.sh"),
	})
	w.CarryPulls()
	j := label(w.Serve())
	const unverified, skipped = "`make lint` is unverified. It needs `absent-linter`", "greet_test.go:2: a test is skipped"
	approval := j.awaitBaseline().Approvals[0]
	rig.Equal(t, "in the API", approval.Baseline.Checks[0].Obstacle.Code, "missing_program")
	w.AwaitMessage(unverified, "install it")
	rig.Contains(t, "the command line", j.Run("show", w.Ref(j.issue.Number)), unverified)
	rig.Contains(t, "doctor", work.Line(j.Try("doctor", "--checks").Stdout), "changes will be unverified", "install `absent-linter`")

	j.approve(work.PROpen)
	pull := w.Repo.Pulls()[0]
	w.Repo.SetCheck(pull.State().HeadSHA, github.Check{Name: "ci", Conclusion: "success"})
	rig.Contains(t, "the implementer's prompt", j.round(1, 1), "you need not make it pass", "It needs `absent-linter`")
	rig.Contains(t, "the description", j.description(), "⚠️ "+unverified, skipped)
	rig.Contains(t, "the ready message", w.AwaitMessage("is ready to merge, but unverified: "), unverified, "a test is skipped")
	rig.Contains(t, "the reviewer's prompt", j.prompts(model.Review)[0], unverified, skipped, "The tests are proven")

	askForFix(w, pull)
	j.AwaitCycle(work.PRFix, pull.Number, 1, work.RereviewRequested)
	comments := pull.Comments()
	rig.Contains(t, "the reply", comments[len(comments)-1].Body, "**Fixed**", unverified, skipped)
}

func TestADraftOnGitHubWaitsForItsBaseline(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: project("checks: ['sleep 1; absent-linter']", nil)})
	w.Config.Approval.OnGitHub = true
	j := label(w.Serve())
	j.Await(j.issue.Number, work.AwaitingApproval)
	rig.Contains(t, "the draft", j.issue.Comments()[0].Body, "is unverified", "absent-linter")
}

func TestABrokenFixIsNotExcusedByADependencyThatTheBaseLacks(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Repo: project(`{setup: ['mkdir -p deps; for d in $(cat package.json); do touch deps/$d; done'], checks: ['. ./greet.sh']}`,
			github.Files{".gitignore": "deps/", "package.json": "a\n"}),
		Script: carrying("echo b >> package.json; echo '. deps/b' >> greet.sh", "grep -q '^if' greet.sh || echo if >> greet.sh"),
	})
	w.Env["REGISTRY_KEY"], w.Config.Schedules.PollPRs = "made-up-registry-key", w.Config.Schedules.PollIssues
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {SetupSecrets: []string{"REGISTRY_KEY"}}}
	j := label(w.Serve())
	verified := j.approve(work.PROpen).Verdict
	rig.Equal(t, "the verdict on the new dependency", verified.Result, work.CheckPassed)
	pull := w.Repo.Pulls()[0]
	askForFix(w, pull)
	fix := j.AwaitCycle(work.PRFix, pull.Number, 1, work.NeedsHuman)
	rig.Equal(t, "with the same diff twice", fix.Reason+" "+rig.Outcomes(fix), "no_progress done done")
	rig.Contains(t, "the cause", fix.ReasonMessage, "`. ./greet.sh` failed")
	rig.Equal(t, "the head", pull.State().HeadSHA, verified.SHA)
}

func TestItemsAndTheirFixesShareOneSetup(t *testing.T) {
	t.Parallel()
	// Each agent spoils all that it can reach, and each check would notice.
	const spoil = `echo spoilt | tee deps/a ~/tool "$XDG_CACHE_HOME/package" .git/hooks/installed; git config core.hooksPath spoilt; `
	const intact = `test "$(cat deps/a ~/tool "$XDG_CACHE_HOME/package" .git/hooks/installed; git config core.hooksPath)" = "$(yes good | head -5)"`
	w := rig.New(t, rig.Options{
		Repo: project("{setup: [sh install], checks: [sh intact]}", github.Files{
			".gitignore": "deps/", "intact": intact,
			"install": `mkdir -p deps "$XDG_CACHE_HOME"; echo good | tee deps/a ~/tool "$XDG_CACHE_HOME/package" .git/hooks/installed; git config core.hooksPath good`,
		}),
		Script: carrying("sh intact && "+addShout+"; "+spoil, "sh intact && echo '# mended' >> greet.sh; "+spoil),
	})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	d := w.Serve()
	journeys := []journey{label(d), label(d), label(d)}
	for _, j := range journeys {
		rig.Equal(t, "the verdict", j.approve(work.PROpen).Verdict.Result, work.CheckPassed)
	}
	pull := w.Repo.Pulls()[0]
	askForFix(w, pull)
	rig.Equal(t, "the verdict on the fix", d.AwaitCycle(work.PRFix, pull.Number, 1, work.RereviewRequested).Verdict.Result, work.CheckPassed)
	rig.Equal(t, "runs of setup", setups(w), 1)
	rig.Equal(t, "runs of the checks on the base", w.Count("check_results WHERE purpose = 'base'"), 1)
}

func TestPreparingGoesOnAfterAKill(t *testing.T) {
	t.Parallel()
	gate := rig.NewGate(t)
	w := rig.New(t, rig.Options{Repo: project(fmt.Sprintf(`{setup: ['echo half >> made; curl -fsS %s'], checks: ['test "$(cat made)" = half']}`, gate.URL), nil)})
	w.Config.Sandbox.AllowHosts = []string{gate.Host}
	j := label(w.Serve())
	rig.Equal(t, "the draft waits for setup", j.Await(j.issue.Number, work.AwaitingApproval).BaselinePending, true)
	gate.AwaitVisitor()
	j.KillAndBury()
	gate.Open()
	j.Start()
	rig.Equal(t, "on the base", j.awaitBaseline().Baseline.Result, work.CheckPassed)
	rig.Equal(t, "the verdict", j.approve(work.PROpen).Verdict.Result, work.CheckPassed)
	rig.Equal(t, "runs of setup that ended", setups(w), 1)
}
