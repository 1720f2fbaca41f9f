package verify_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/verify"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// verdictOn checks a change to a repository, and proves it unless it fails.
func verdictOn(t *testing.T, base, change sim.Files, setupSecrets []string) work.Verdict {
	t.Helper()
	ctx, server, state, cfg := t.Context(), githubtest.New(t), t.TempDir(), config.Default()
	user := server.AddUser("factory")
	server.Org("acme").Grant(user, sim.Write)
	repo := server.AddRepo("acme/app", sim.RepoOptions{Files: base})
	sha := repo.Commit(user, "topic", "Change files", change)
	cfg.GitHub.URL, cfg.PerRepo = server.URL, map[string]config.RepoOverrides{"acme/app": {SetupSecrets: setupSecrets}}
	spaces := &workspace.Spaces{
		Hub: must(github.New(github.Options{URL: server.URL, Token: secret.New(user.Token)})), Git: must(gitwt.NewStore(state + "/git")),
		Sandbox: must(sandbox.Open(ctx, sandbox.Options{TempDir: state + "/tmp"})),
		Dir:     state + "/spaces", CacheDir: state + "/cache", Masker: new(secret.Masker), Config: func() *config.Config { return cfg },
		Secret: func(string) secret.Value { return secret.New("made-up") }, CheckDisk: func() error { return nil },
	}
	it := work.Item{ID: 1, Repo: work.Repo{ID: repo.ID, Name: "acme/app", ConfigName: "acme/app"}}
	source := must(spaces.Source(ctx, cfg, it.Repo))
	plan := workspace.Plan{
		Item: it, Source: source, Branch: "factory/work", Base: source.BaseSHA, Record: func(context.Context, workspace.Outcome) error { return nil },
	}
	verifier := verify.New(spaces)
	verdict := must(verifier.Commit(ctx, verify.Request{Plan: plan, SHA: sha, Baseline: plan.Base}))
	if verdict.Result != work.CheckFailed {
		verdict.Proof = must(verifier.Prove(ctx, verify.Claim{Plan: plan, Parent: plan.Base, Verdict: verdict}))
	}
	return verdict
}

func TestTheVerdictOnAChange(t *testing.T) {
	t.Parallel()
	junit := sim.Files{
		".factory.yaml": "{checks: ['mkdir -p out; sh report'], test_reports: [out/]}",
		"report": `failure() { test -e "$1" && echo '<failure message="it is there"/>'; }
test -e cut && { echo '<testsuite><testcase name=' > out/junit.xml; exit 1; }
echo "<testsuite name='s'><testcase name='old'>$(failure report)</testcase><testcase name='new'>$(failure wrong)</testcase></testsuite>" > out/junit.xml
exit 1`,
	}
	packages := sim.Files{".factory.yaml": `{setup: ['! sed "s/^/no package /" package.json | grep unknown'], checks: ['true']}`, "package.json": "a"}
	private := sim.Files{".factory.yaml": `{setup: ['rm -rf deps; test -n "$REGISTRY_KEY" && mkdir deps'], checks: [test -d deps]}`}
	examples := sim.Files{".factory.yaml": "{checks: ['. ./code; . ./examples'], test_paths: [examples]}", "code": "", "examples": "true"}

	for name, c := range map[string]struct {
		base, change  sim.Files
		secrets       []string
		want          string // the result, the proof, and the first check's obstacle
		agent, reader []string
	}{
		"a report names a new failure": {
			base: junit, change: sim.Files{"wrong": ""}, want: "failed", agent: []string{"The tests that fail:", "new", "it is there"},
		},
		"a report is malformed": {
			base: junit, change: sim.Files{"cut": ""}, want: "failed", agent: []string{"The test report `out/junit.xml` was not read"},
		},
		"a report names only an old failure": {
			base: junit, change: sim.Files{"right": ""}, want: "passed no_tests", reader: []string{"apart from 1 test that fails on the base"},
		},
		"a dependency does not exist": {
			base: packages, change: sim.Files{"package.json": "unknown"}, want: "failed",
			agent: []string{"setup works without your change and fails with it", "no package unknown"},
		},
		"setup needs its secrets": {
			base: private, change: sim.Files{"package.json": "{}"}, secrets: []string{"REGISTRY_KEY"}, want: "unverified no_tests setup_not_repeated",
		},
		"a test in test_paths shows the change": {base: examples, change: sim.Files{"code": "shout() { :; }", "examples": "shout"}, want: "passed proven"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdict, obstacle := verdictOn(t, c.base, c.change, c.secrets), ""
			if len(verdict.Checks) > 0 {
				obstacle = verdict.Checks[0].Obstacle.Code
			}
			if got := strings.TrimSpace(fmt.Sprint(verdict.Result, " ", verdict.Proof.Result, " ", obstacle)); got != c.want {
				t.Errorf("the verdict is %q, want %q", got, c.want)
			}
			var round prompt.Round
			round.SetVerdict(verdict, nil, work.Names{})
			saysInOrder(t, must(prompt.FollowUp{Round: round}.Render()), c.agent)
			saysInOrder(t, post.Checks(verdict), c.reader)
		})
	}
}

func saysInOrder(t *testing.T, text string, phrases []string) {
	t.Helper()
	rest := text
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Fatalf("%q is missing or out of place in:\n%s", phrase, text)
		}
	}
}
