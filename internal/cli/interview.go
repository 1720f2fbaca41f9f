package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/github"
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
	s.cfg.PerRepo = map[string]config.RepoOverrides{}
	for i, repo := range s.repos {
		commands := f.commands
		if commands.Setup == nil && commands.Checks == nil {
			if commands, err = s.offerCommands(ctx, talk, repo); err != nil {
				return err
			}
		}
		if commands.Setup != nil || commands.Checks != nil {
			s.cfg.PerRepo[s.cfg.Repos[i]] = config.RepoOverrides{Setup: commands.Setup, Checks: commands.Checks}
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

func (s *setup) offerCommands(ctx context.Context, talk dialogue, repo github.Repository) (doctor.Commands, error) {
	fmt.Fprintf(s.out, "Looking at %s...\n", repo.FullName)
	survey, err := s.doc.Survey(ctx, s.hub, repo)
	switch {
	case ctx.Err() != nil:
		return doctor.Commands{}, errNoAnswer
	case err != nil: // suggestions are a courtesy, and `factory doctor` explains the cause
		fmt.Fprintf(s.out, "  No checks to suggest: %v\n", err)
	case survey.Own:
		fmt.Fprintf(s.out, "  Its %s says what to run.\n", config.RepoFile)
	case len(survey.Checks) == 0:
		fmt.Fprintf(s.out, "  No checks to suggest; list them in its %s.\n", config.RepoFile)
	default:
		for _, command := range survey.Setup {
			fmt.Fprintf(s.out, "  setup: %s\n", command)
		}
		for _, command := range survey.Checks {
			fmt.Fprintf(s.out, "  check: %s\n", command)
		}
		if yes, err := talk.confirm(ctx, "Use these?", "yes"); yes || err != nil {
			return survey.Commands, err
		}
	}
	return doctor.Commands{}, nil
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// startingConfig holds the answers that are never asked for.
func startingConfig(f initFlags) (*config.Config, error) {
	text := fmt.Sprintf("github: {url: %q}", cmp.Or(f.githubURL, config.Default().GitHub.URL))
	cfg, err := config.Parse("--github-url", []byte(text))
	if err != nil {
		return nil, err
	}
	if cfg.Timezone, err = config.ParseZone(cmp.Or(f.zone, localZone())); err != nil {
		return nil, fmt.Errorf("--timezone: %w", err)
	}
	return cfg, nil
}

func localZone() string {
	link, _ := os.Readlink("/etc/localtime") // a machine that does not say is on UTC
	_, linked, _ := strings.Cut(link, "zoneinfo/")
	for _, name := range []string{strings.TrimPrefix(os.Getenv("TZ"), ":"), linked} {
		if _, err := config.ParseZone(name); err == nil {
			return name
		}
	}
	return "UTC"
}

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
