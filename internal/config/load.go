package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Error is one thing wrong in a file. A file with several gives them joined,
// one to a line.
type Error struct {
	File    string
	Line    int    // 0 when it is about the whole file
	Key     string // like budget.run_usd; may be empty
	Message string // the cause, then the remedy
}

func (e *Error) Error() string {
	where := e.File
	if e.Line > 0 {
		where = fmt.Sprintf("%s:%d", where, e.Line)
	}
	if e.Key != "" {
		where += ": " + e.Key
	}
	return where + ": " + e.Message
}

// Load reads the config file at path. With an empty path it reads DefaultPath,
// and gives the defaults when nobody named that file and it does not exist.
func Load(path string) (*Config, error) {
	optional := path == "" && os.Getenv("FACTORY_CONFIG") == ""
	if path == "" {
		var err error
		if path, err = DefaultPath(); err != nil {
			return Default(), nil // no home directory, so no file in it
		}
	}
	data, err := readFile(path)
	switch {
	case err == nil:
		return Parse(path, data)
	case errors.Is(err, fs.ErrNotExist) && optional:
		return Default(), nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, &Error{File: path, Message: "there is no such file: correct the path, or run factory init to write one"}
	}
	return nil, &Error{File: path, Message: fmt.Sprintf("%v: name a YAML file of settings that this user can read", err)}
}

// Parse reads a config file's content over the defaults. name appears in errors.
func Parse(name string, data []byte) (*Config, error) {
	var cfg *Config
	err := decodeFile(name, data, func(d *decoder, top *yaml.Node) {
		cfg, d.operator = Default(), true
		d.value(top, reflect.ValueOf(cfg).Elem(), "", "")
		if len(d.problems) == 0 {
			d.checkTogether(cfg)
		}
	})
	if err != nil {
		return nil, err
	}
	return cfg, nil
}

// ParseRepoSettings reads the content of a repository's .factory.yaml.
func ParseRepoSettings(data []byte) (RepoSettings, error) {
	var settings RepoSettings
	err := decodeFile(RepoFile, data, func(d *decoder, top *yaml.Node) {
		settings = RepoSettings{}
		d.value(top, reflect.ValueOf(&settings).Elem(), "", "")
	})
	if err != nil {
		return RepoSettings{}, err
	}
	return settings, nil
}

// ReadRepoFile is ForRepo for the content of a repository's file, whose workflows it checks among the others.
func (c *Config) ReadRepoFile(repo string, data []byte) (RepoSettings, error) {
	return c.readRepoFile(repo, RepoFile, data)
}

func (c *Config) readRepoFile(repo, file string, data []byte) (settings RepoSettings, err error) {
	err = decodeFile(file, data, func(d *decoder, top *yaml.Node) {
		settings = RepoSettings{}
		if d.value(top, reflect.ValueOf(&settings).Elem(), "", ""); len(d.problems) == 0 {
			d.checkWorkflows(c, c.ForRepo(repo, settings).Workflows, RepoFile, "workflows")
		}
	})
	if err != nil {
		return RepoSettings{}, err // half-read steps must not reach a plan
	}
	return c.ForRepo(repo, settings), nil
}

// LoadRepoFile is ReadRepoFile for a file on this host.
func (c *Config) LoadRepoFile(repo, path string) (RepoSettings, error) {
	data, err := readFile(path)
	if err != nil {
		return RepoSettings{}, &Error{File: path, Message: fmt.Sprintf("%v: name a repository's %s that this user can read", err, RepoFile)}
	}
	return c.readRepoFile(repo, path, data)
}

// TryRepoFile has the workflows of a file on this host win over those on the repository's default branch.
func (c *Config) TryRepoFile(repo, path string) error {
	settings, err := c.LoadRepoFile(repo, path)
	overrides := c.PerRepo[repo]
	overrides.Workflows = settings.Workflows
	maps.DeleteFunc(overrides.Workflows, func(_ string, w Workflow) bool { return w.From != RepoFile && w.From != fromPerRepo })
	c.PerRepo[repo] = overrides
	return err
}

// AddRepos adds repositories from the command line, in any form that the file
// accepts. It adds none when one is wrong.
func (c *Config) AddRepos(values ...string) error {
	repos := slices.Clone(c.Repos)
	for _, value := range splitNames(strings.Join(values, ",")) {
		repo, err := ParseRepo(value)
		if err = cmp.Or(err, checkServer(value, c.GitHub.URL)); err != nil {
			return fmt.Errorf("--repo: %w", err)
		}
		if !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	c.Repos = repos
	return nil
}

// checkTogether applies the rules that span several keys.
func (d *decoder) checkTogether(cfg *Config) {
	for _, repo := range d.repos {
		if err := checkServer(repo.text, cfg.GitHub.URL); err != nil {
			d.report(repo.line, repo.key, "%v", err)
		}
	}
	keys := []string{"trigger_label", "review_label", "fix_label"}
	labels := []string{cfg.TriggerLabel, cfg.ReviewLabel, cfg.FixLabel}
	for i := range labels {
		for j := range i {
			if strings.EqualFold(labels[i], labels[j]) {
				d.report(max(d.lines[keys[i]], d.lines[keys[j]]), "",
					"%s and %s are both %s: give each a label of its own", keys[j], keys[i], quote(labels[i]))
			}
		}
	}
	d.checkLimits(cfg.Sandbox.Limits)
	d.checkMirrors(cfg.Sandbox.Mirrors)
	d.checkCodex(cfg.Codex)
	d.checkPrices(cfg.Prices)
	d.checkMCP(cfg)
	d.checkSchedules(cfg.Workflows, fromOperator, "workflows")
	d.checkWorkflows(cfg, cfg.ForRepo("", RepoSettings{}).Workflows, fromOperator, "workflows")
	for _, repo := range slices.Sorted(maps.Keys(cfg.PerRepo)) {
		if d.checkSchedules(cfg.PerRepo[repo].Workflows, fromPerRepo, "per_repo."+repo+".workflows"); len(d.problems) == 0 {
			d.checkWorkflows(cfg, cfg.ForRepo(repo, RepoSettings{}).Workflows, fromPerRepo, "per_repo."+repo+".workflows")
		}
	}
	for i, owner := range cfg.Owners {
		key := fmt.Sprintf("owners[%d]", i)
		sameName := func(other Owner) bool { return other.Name == owner.Name }
		if owner.Name == "" {
			d.report(d.lines[key], key, "the owner has no name: add the key name")
		} else if slices.ContainsFunc(cfg.Owners[:i], sameName) {
			d.report(d.lines[key], key, "%s is listed twice, with different settings: keep one", quote(owner.Name))
		}
	}
}
