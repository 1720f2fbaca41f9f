package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/atelier-works/factory/internal/config"
)

// interview fills in the config from the flags and from a person's answers.
func (s *setup) interview(ctx context.Context, talk dialogue, f initFlags) error {
	err := talk.ask(ctx, "Which repositories should factory serve?", strings.Join(f.repos, ","), originRepo(ctx, s.cfg),
		func(answer string) error { return s.takeRepos(ctx, answer) })
	if err != nil {
		return err
	}
	err = talk.ask(ctx, "Who may start and approve work: GitHub logins, or everyone with write access?",
		strings.Join(f.approvers, ","), everyone, func(answer string) error { return s.takeApprovers(ctx, answer) })
	if err != nil {
		return err
	}
	if err := talk.ask(ctx, "From where do they approve: console, github, discord or slack?", f.from, "console", s.takeWays); err != nil {
		return err
	}
	if err := talk.ask(ctx, "In which time zone does a day's budget turn over?", f.zone, hostZone(os.Getenv("TZ"), "/etc"), s.takeZone); err != nil {
		return err
	}
	s.cfg.PerRepo = map[string]config.RepoOverrides{}
	for i, repo := range s.repos {
		settings := config.RepoOverrides{Setup: f.setup, Checks: f.checks}
		if settings.Setup == nil && settings.Checks == nil {
			if settings, err = s.offerSettings(ctx, talk, repo); err != nil {
				return err
			}
		}
		if settings.Setup != nil || settings.Checks != nil {
			s.cfg.PerRepo[s.cfg.Repos[i]] = settings
		}
	}
	return nil
}

func (s *setup) takeRepos(ctx context.Context, answer string) error {
	s.cfg.Repos = nil
	if err := s.cfg.AddRepos(words(answer)...); err != nil {
		return usage(err)
	}
	return s.lookUp(ctx)
}

const everyone = "everyone"

// takeApprovers refuses a login that could approve nowhere, since a typo would lock its owner out.
func (s *setup) takeApprovers(ctx context.Context, answer string) error {
	s.cfg.AllowedUsers = nil
	if strings.EqualFold(answer, everyone) {
		return nil
	}
	for _, word := range words(answer) {
		login, mayWrite := strings.TrimPrefix(word, "@"), false
		for i := 0; i < len(s.repos) && !mayWrite; i++ {
			permission, err := s.hub.Repo(s.repos[i].ID, s.repos[i].FullName).Permission(ctx, login)
			if err != nil {
				return err
			}
			mayWrite = permission.Write
		}
		if !mayWrite {
			return usage(fmt.Errorf("%q has no write access to %s; correct the login, or grant it", login, strings.Join(s.cfg.Repos, " or ")))
		}
		s.cfg.AllowedUsers = append(s.cfg.AllowedUsers, login)
	}
	return nil
}

func (s *setup) takeWays(answer string) error {
	ways := words(strings.ToLower(answer))
	for _, way := range ways {
		if !slices.Contains([]string{"console", "github", "discord", "slack"}, way) {
			return usage(fmt.Errorf("%q is not a place to approve from; write console, github, discord or slack", way))
		}
	}
	s.cfg.Approval.OnGitHub = slices.Contains(ways, "github")
	s.cfg.Approval.Links = slices.Contains(ways, "discord") || slices.Contains(ways, "slack")
	return nil
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// startingConfig holds the answers that are never asked for.
func startingConfig(f initFlags) (*config.Config, error) {
	text := fmt.Sprintf("github: {url: %q}", cmp.Or(f.githubURL, config.Default().GitHub.URL))
	return config.Parse("--github-url", []byte(text))
}

func (s *setup) takeZone(answer string) (err error) {
	s.cfg.Timezone, err = config.ParseZone(answer)
	return usage(err)
}

// hostZone names the zone of the variable TZ, or else that of the system's files in etc.
func hostZone(variable, etc string) string {
	// A host has at most some of these, and one with none is on UTC.
	link, _ := os.Readlink(filepath.Join(etc, "localtime"))
	written, _ := os.ReadFile(filepath.Join(etc, "timezone"))
	for _, name := range []string{variable, link, strings.TrimSpace(string(written))} {
		if zone, err := config.ParseZone(beforeZoneName.ReplaceAllString(name, "")); err == nil {
			return zone.String()
		}
	}
	return "UTC"
}

var beforeZoneName = regexp.MustCompile(`^:?(.*zoneinfo[^/]*/(posix/|right/)?)?`)

// originRepo is the repository that the working directory is a clone of, if it is on the config's server.
func originRepo(ctx context.Context, cfg *config.Config) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := exec.CommandContext(ctx, "git", "remote", "get-url", "origin").Output()
	server, _ := url.Parse(cfg.GitHub.URL) // the config has checked it
	if err != nil || !strings.Contains(strings.ToLower(string(out)), server.Hostname()) {
		return ""
	}
	name, _ := config.ParseRepo(strings.TrimSpace(string(out)))
	return name
}
