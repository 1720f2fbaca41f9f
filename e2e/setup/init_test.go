package setup

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
)

// newHost has no config file.
func newHost(t *testing.T, w *rig.World) *rig.Daemon {
	t.Helper()
	host := w.NewDaemon()
	if err := os.Remove(host.ConfigPath); err != nil {
		t.Fatal(err)
	}
	return host
}

func labelsOf(repo *github.Repo) string {
	return fmt.Sprint(slices.Sorted(slices.Values(repo.Labels())))
}

const allLabels = "[factory factory:ask factory:design factory:direct factory:fix factory:review]"

func TestInitWritesAConfigAndCreatesTheLabels(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true, Repo: github.RepoOptions{
		Labels: []string{"factory"},
		Files:  github.Files{"package.json": `{"scripts": {"lint": "eslint .", "test": "vitest"}}`, "package-lock.json": "{}"},
	}})
	w.GitHub.AddRepo("acme/old", github.RepoOptions{Files: github.Files{
		"package.json": `{"scripts": {"test": "mocha"}}`, ".nvmrc": "v8.17.0\n", "Makefile": "lint:\n\tabsent-linter .\n",
	}})
	own := w.GitHub.AddRepo("acme/own", github.RepoOptions{Files: github.Files{"go.mod": "module own", ".factory.yaml": "checks: make"}})
	empty := w.GitHub.AddRepo("acme/empty", github.RepoOptions{Empty: true})
	w.Env["TZ"] = "Europe/Berlin"
	host := newHost(t, w)

	said := host.Run("init", "--github-url", w.GitHub.URL, "--repo", "ACME/App,acme/own", "--repo", "acme/empty,acme/old",
		"--approver", "@maintainer", "--approve-from", "github")

	host.Run("config", "check")
	cfg := rig.Must(config.Load(host.ConfigPath))
	rig.Equal(t, "the answers", fmt.Sprintln(cfg.Repos, cfg.AllowedUsers, cfg.Approval.OnGitHub, cfg.Approval.Links, cfg.Timezone),
		"[acme/app acme/own acme/empty acme/old] [maintainer] true false Europe/Berlin\n")
	suggested := cfg.PerRepo[rig.RepoName]
	rig.Equal(t, "the commands", fmt.Sprintf("%q %q", suggested.Setup, suggested.Checks), `["npm ci"] ["npm run lint" "npm run test"]`)
	rig.Equal(t, "repositories with suggestions", len(cfg.PerRepo), 2)
	rig.Equal(t, "the image", cfg.ForRepo("acme/old", config.RepoSettings{}).Image, "node:8")
	rig.Contains(t, "what init said", said, "image: node:8  (from .nvmrc; this host has Node.js ", "check: npm run test  (from package.json)",
		"left out: make lint  (from Makefile)", "because its recipe runs `absent-linter`")
	for _, repo := range []*github.Repo{w.Repo, own, empty} {
		rig.Equal(t, "the labels of "+repo.FullName(), labelsOf(repo), allLabels)
	}
}

func TestInitReplacesAConfigOnlyWhenTold(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true})
	host := w.NewDaemon()
	read := func(path string) string { return string(rig.Must(os.ReadFile(path))) }
	before := read(host.ConfigPath)
	const check = `grep -q "a: b" #1 && test \$HOME`
	args := []string{"init", "--yes", "--github-url", w.GitHub.URL, "--repo", rig.RepoName, "--check", check}

	refused := host.Try(args...)
	rig.Equal(t, "the exit code", refused.Code, 2)
	rig.Contains(t, "the error", refused.Stderr, "exists", "--force")
	rig.Equal(t, "writes to GitHub", len(w.GitHub.Writes()), 0)

	host.Run("init", "--labels")
	rig.Equal(t, "the labels", labelsOf(w.Repo), allLabels)
	rig.Equal(t, "the config", read(host.ConfigPath), before)

	host.Run(append(args, "--force")...)
	rig.Equal(t, "the kept config", read(host.ConfigPath+".bak"), before)
	rig.Equal(t, "the check", rig.Must(config.Load(host.ConfigPath)).PerRepo[rig.RepoName].Checks[0], check)
}

func TestInitChangesNothingAfterAWrongAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{PrivateDatabase: true})
	host := newHost(t, w)
	for want, args := range map[string][]string{
		"no repository is named":            nil,
		"is not a repository":               {"--repo", "acme"},
		"look up acme/ap: not found":        {"--repo", rig.RepoName, "--repo", "acme/ap"},
		`"outsider" has no write access`:    {"--repo", rig.RepoName, "--approver", "outsider"},
		"console, github, discord or slack": {"--repo", rig.RepoName, "--approve-from", "email"},
		"is not a time zone":                {"--repo", rig.RepoName, "--timezone", "Mars"},
	} {
		result := host.Try(append([]string{"init", "--github-url", w.GitHub.URL}, args...)...)
		rig.Contains(t, "the error", result.Stderr, want)
		if _, err := os.Stat(host.ConfigPath); err == nil || result.Code == 0 {
			t.Fatalf("init %q went ahead", args)
		}
	}
	rig.Equal(t, "writes to GitHub", len(w.GitHub.Writes()), 0)
}
