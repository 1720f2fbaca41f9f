package config_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
)

const everything = `
repos: [acme/shop]
owners: [one, {name: two, id: 9000000000, token_env: TWO_TOKEN}]
timezone: America/New_York
schedules: {audit: "off"}
discord: {users: {Octocat: 123456789012345678}}
budget: {run_usd: 0.25}
claude: {timeout: 1d2h30s}
sandbox: {concurrency: 3, cache_size: 1.5GB}
workflows:
  mine:
    steps: [implement, {ask: "Why?", approve: true, timeout: 1h}, {parallel: [{run: x, retry: 1}]}, publish]
per_repo:
  acme/shop:
    checks: []
    setup: ["! grep x", "a # b", "“c”", "d\ne\n\n  \nf"]
    draft: false
    instructions: "\u3000一行目：\n\tkey:\u3000value  \n"
    env: {GO: 1.20}
    setup_secrets: NPM_TOKEN
    private_submodules: git@github.com:Acme/lib.git
    test_reports: out/*.xml
    lfs: []
    proof: false
`

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return cfg
}

func TestNothingIsLostInJSONOrYAML(t *testing.T) {
	for _, cfg := range []*config.Config{config.Default(), parse(t, everything), parse(t, string(read(t, example)))} {
		var snapshot config.Config
		encoded, _ := json.Marshal(cfg)
		if err := json.Unmarshal(encoded, &snapshot); err != nil || !reflect.DeepEqual(cfg, &snapshot) {
			t.Errorf("JSON gives %+v, %v, want %+v", snapshot, err, cfg)
		}
		effective, err := cfg.YAML()
		if err != nil || !reflect.DeepEqual(cfg, parse(t, string(effective))) {
			t.Errorf("YAML reads back differently (%v):\n%s", err, effective)
		}
	}
}

func TestFilesAsPeopleTypeThem(t *testing.T) {
	for clean, typed := range map[string][]string{
		"": {"# nothing\n", "---\n", "budget:\nrepos:\n", "timezone: asia/tokyo\n...\n---\n"},
		"repos: [a/b]": {
			"\uFEFFrepos:\r\n  - a/b\r\n", "repos:\u3000A/B\u3000", "repos：ａ／ｂ", "repos:a/b", "```yaml\nrepos: a/b\n```", "Repos: “a/b”",
			"repos:\n\u3000-\u3000a/b\u3000# c", "repos: [a/b, A/b]\u00A0", "repos: https://GitHub.com/a/b/issues/1",
			"repos: git@github.com:a/b.git", "repos: github.com/a/b/", "\xff\xfer\x00e\x00p\x00o\x00s\x00:\x00 \x00a\x00/\x00b\x00",
		},
		"allowed_users: [a, b]":                {"allowed_users: @a, @b", "allowed-users:\n- @a\n- b"},
		"budget: {run_usd: 5}":                 {"budget:\n\trun_usd: $5.00", "budget: {runUSD: '５'}", "budget: {<<: {run_usd: 9}, run_usd: 5}"},
		"ci: {fix: false, max_fix_rounds: 10}": {"ci: {fix: No, max_fix_rounds: 010}"},
		"approval: {ttl: 36h}":                 {"approval: {ttl: 1.5d}", "approval: {ttl: 1 day 12 hours}"},
		"schedules: {audit: '0 */5 * * * *'}":  {"schedules:\n  audit: */5 * * * *  # often"},
		"schedules: {audit: 'off'}":            {"schedules: {audit: OFF}", "schedules: {audit: false}"},
		"github: {url: 'https://ghe.test'}":    {"github: {url: GHE.test/api/v3/}"},
		"github: {url: 'https://a.ghe.com'}":   {"github: {url: api.A.ghe.com}"},
		"trigger_label: do it":                 {"trigger_label: do\u00A0it"},
		"sandbox: {allow_hosts: '*.a.test'}":   {"sandbox: {allow_hosts: .a.test}", "sandbox: {allow_hosts: 'https://*.A.test/'}"},
		"per_repo: {a/b: {}}":                  {"per_repo:\n  a/b:\n    checks:\n      # - make\n    draft:\n    base_branch:\n    env:"},
		"console: {listen: '127.0.0.1:80'}":    {"console: {listen: 80}"},
	} {
		for _, text := range typed {
			if got, want := parse(t, text), parse(t, clean); !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %+v, want %+v", text, got, want)
			}
		}
	}
}

func TestErrorsNameLineCauseAndRemedy(t *testing.T) {
	token := "ghp_" + strings.Repeat("a", 36)
	for text, want := range map[string]string{
		"\ntriger_label: a":                           `f.yaml:2: unknown key "triger_label": did you mean trigger_label?`,
		"allowed_users: Octo Cat":                     "not a GitHub login",
		"daily_usd: 5":                                "as budget.daily_usd",
		"github:\n  token: a":                         `f.yaml:2: github: "token" looks like a secret`,
		"owners: {name: a, token_env: " + token + "}": "owners[0].token_env: this looks like a secret",
		"repos: a/b\nrepos: a/c":                      `f.yaml:2: "repos" is already set on line 1`,
		"per_repo:\n  a/b:\n  A/B:":                   "f.yaml:3: per_repo: \"A/B\" is already set",
		"repos:\n  - a/b\n  - shop":                   `f.yaml:3: repos[1]: "shop" is not a repository`,
		"repos: https://other.test/a/b":               "set github.url",
		"allowed_users:\n  -":                         "the entry is empty",
		"budget: {run_usd: '1,500'}":                  "not a limit in dollars",
		"budget: {daily_usd: 0}":                      "above 0",
		"claude: {concurrency: 0}":                    "write 1 or more",
		"sandbox: {concurrency: -1}":                  "write 0 or more",
		"per_repo: {a/b: {private_submodules: lib}}":  "not a repository",
		"per_repo: {a/b: {lfs: 'a*['}}":               "not a path pattern",
		"claude: {timeout: 60}":                       "not a duration",
		"claude: opus":                                "expected keys",
		"timezone: Local":                             "not a time zone",
		"sandbox: {mode: docker}":                     "write one of auto,",
		"sandbox: {read_paths: tools}":                "relative path",
		"console: {listen: 'localhost:99999'}":        "not an address",
		"sandbox: {allow_hosts: 'a.test:99999'}":      "not a host",
		"sandbox: {allow_hosts: 'a.test:0'}":          "not a host",
		"retention: {items: 6M}":                      "could be minutes or months",
		"trigger_label: ''":                           "cannot be empty",
		"\nfix_label: Factory":                        "f.yaml:2: trigger_label and fix_label are both",
		"owners: [{id: 1}]":                           "has no name",
		"ci:\n  fix: true\n\n fix_conflicts: no":      "f.yaml:4: this is not valid YAML",
		"repos: a/b\n---\nrepos: a/c":                 "f.yaml:3: a second document",
		"\n# \x93\xfa":                                "f.yaml:2: the file is not UTF-8",
		strings.Repeat("#", 300<<10):                  "over 256 KiB",
		"budget: &a {<<: [*a, *a]}":                   "once its aliases are followed",
	} {
		_, err := config.Parse("f.yaml", []byte(text))
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "\n") || strings.Contains(message, token) {
			t.Errorf("%.50q: %v, want %s", text, err, want)
		}
	}
}

func TestOnlyTheDefaultFileMayBeAbsent(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	t.Setenv("FACTORY_CONFIG", "")
	if cfg, err := config.Load(""); err != nil || !reflect.DeepEqual(cfg, config.Default()) {
		t.Errorf("Load = %+v, %v", cfg, err)
	}
	t.Setenv("FACTORY_CONFIG", filepath.Join(dir, "named.yaml"))
	for _, path := range []string{"", filepath.Join(dir, "other.yaml")} {
		if _, err := config.Load(path); !strings.Contains(fmt.Sprint(err), "no such file") {
			t.Errorf("Load(%q): %v", path, err)
		}
	}
}

func TestAddRepos(t *testing.T) {
	cfg := parse(t, "repos: a/b")
	good, bad := cfg.AddRepos("A/B", "https://github.com/C/d.git"), cfg.AddRepos("e/f", "../g")
	if good != nil || bad == nil || !slices.Equal(cfg.Repos, []string{"a/b", "c/d"}) {
		t.Errorf("Repos = %q, after %v and %v", cfg.Repos, good, bad)
	}
}

func TestTheOperatorWinsOverTheRepository(t *testing.T) {
	file, err := config.ParseRepoSettings([]byte("checks:\n  - ! grep x\n  - a, b\ndraft: yes\nbase_branch: dev\n" +
		"instructions: |\n  \u3000a：b\n  - @c # d\n"))
	want := config.RepoSettings{Checks: []string{"! grep x", "a, b"}, Draft: true, BaseBranch: "dev", Instructions: "\u3000a：b\n- @c # d\n"}
	if err != nil || !reflect.DeepEqual(file, want) {
		t.Fatalf("ParseRepoSettings = %+v, %v", file, err)
	}
	got := parse(t, everything).ForRepo("ACME/Shop", file)
	if len(got.Checks) != 0 || got.Draft || got.BaseBranch != "dev" || got.Env["GO"] != "1.20" || len(got.SetupSecrets) != 1 {
		t.Errorf("ForRepo = %+v", got)
	}
	if _, err := config.ParseRepoSettings([]byte("protected_paths: ['*.{tf,hcl}', '**/[a-z]*/']")); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		"services: db:5432": "only the operator", "setup_secrets: []": "only the operator", "base_branch: --all": "not a branch",
		"protected_paths: a*[": "not a path pattern", "protected_paths: '*.{tf,hcl'": "not a path pattern",
		"protected_paths: deploy/, infra/": "each on a line of its own", "private_submodules: a/b": "only the operator",
	} {
		if _, err := config.ParseRepoSettings([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestSettingsForClonesAndProof(t *testing.T) {
	file, err := config.ParseRepoSettings([]byte("test_reports: a.xml\ntest_paths: spec/\nlfs: '*.bin'\nproof: true"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		repo string
		file config.RepoSettings
		want string
	}{
		{"acme/other", config.RepoSettings{}, "[] [] [] [] true"},
		{"acme/other", file, "[a.xml] [spec/] [*.bin] [] true"},
		{"acme/shop", file, "[out/*.xml] [spec/] [] [acme/lib] false"},
	} {
		s := parse(t, everything).ForRepo(c.repo, c.file)
		if got := fmt.Sprint(s.TestReports, s.TestPaths, s.LFS, s.PrivateSubmodules, s.WantsProof()); got != c.want {
			t.Errorf("%s has %s, want %s", c.repo, got, c.want)
		}
	}
}

func TestTheOperatorHasTheLastWordOnModels(t *testing.T) {
	file, err := config.ParseRepoSettings([]byte("model: opus\nheavy_model: opus\neffort: max"))
	if err != nil {
		t.Fatal(err)
	}
	got := parse(t, `per_repo: {acme/shop: {model: haiku, effort: ""}}`).ForRepo("acme/shop", file)
	if got.Model != "haiku" || got.HeavyModel != "opus" || got.Effort != "" {
		t.Errorf("ForRepo = %+v", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := config.Parse("f.yaml", data); err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Error(err)
		}
	})
}
