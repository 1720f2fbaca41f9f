package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/suggest"
)

// initFlags are the answers that were given beforehand.
type initFlags struct {
	repos, approvers       []string
	from, zone, githubURL  string
	setup, checks          []string
	yes, force, labelsOnly bool
}

func (a *app) initialise() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config and create the labels",
		Long: "Write a config and create the labels. It needs GITHUB_TOKEN, or `gh auth login`.\n" +
			"On a terminal it asks for what the flags leave open; without one it takes the defaults.",
		Example: "  factory init\n  factory init --yes --repo owner/name --approver LOGIN --approve-from github",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.labelsOnly {
				return a.initLabels(cmd.Context(), f.repos)
			}
			return a.initConfig(cmd.Context(), f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.repos, "repo", nil, "serve `OWNER/NAME`; may be repeated (default this directory's origin)")
	flags.StringArrayVar(&f.approvers, "approver", nil, "let `LOGIN` start and approve work; may be repeated (default everyone with write access)")
	flags.StringVar(&f.from, "approve-from", "", "approve from `WHERE`: console, github, discord or slack, or several (default console)")
	flags.StringArrayVar(&f.setup, "setup", nil, "a setup `COMMAND`, in place of the suggestions; may be repeated")
	flags.StringArrayVar(&f.checks, "check", nil, "a `COMMAND` that must pass, in place of the suggestions; may be repeated")
	flags.StringVar(&f.zone, "timezone", "", "the `ZONE` of the schedules and the daily budget (default this machine's)")
	flags.StringVar(&f.githubURL, "github-url", "", "the `URL` of a GitHub Enterprise Server")
	flags.BoolVarP(&f.yes, "yes", "y", false, "ask nothing, and take the defaults")
	flags.BoolVar(&f.force, "force", false, "replace an existing config, which is kept with .bak added")
	flags.BoolVar(&f.labelsOnly, "labels", false, "only create the labels, and leave the config alone")
	return cmd
}

// initConfig changes nothing until every question has an answer.
func (a *app) initConfig(ctx context.Context, f initFlags) (err error) {
	path := a.configPath
	if path == "" {
		if path, err = config.DefaultPath(); err != nil {
			return usage(err)
		}
	}
	talk := a.dialogue(f.yes)
	replace, err := mayReplace(ctx, talk, path, f.force)
	if err != nil {
		return err
	}
	cfg, err := startingConfig(f)
	if err != nil {
		return usage(err)
	}
	s, err := a.newSetup(ctx, cfg)
	if err != nil {
		return err
	}
	if err := s.interview(ctx, talk, f); err != nil {
		return err
	}
	if err := s.offerMirrors(ctx, talk); err != nil {
		return err
	}
	text, err := cfg.Starter()
	if err != nil {
		return usage(err)
	}
	if err := writeConfig(path, text, replace); err != nil {
		return fmt.Errorf("write the config: %w; choose another file with --config", err)
	}
	fmt.Fprintf(a.out, "Wrote %s.\n", path)
	if err := s.createLabels(ctx); err != nil {
		return fmt.Errorf("%w\nThe config is written; finish with `factory init --labels`", err)
	}
	if !s.doc.Secrets.SendsNews() {
		fmt.Fprintln(a.out, "To hear when factory needs you, set DISCORD_WEBHOOK_URL, SLACK_WEBHOOK_URL or FACTORY_EVENTS_URL.")
	}
	fmt.Fprintf(a.out, "\nNext: run `factory doctor --checks`, start factory, and label an issue `%s`.\n", cfg.TriggerLabel)
	return nil
}

func (a *app) initLabels(ctx context.Context, repos []string) error {
	cfg, err := a.configFor(repos)
	if err != nil {
		return err
	}
	s, err := a.newSetup(ctx, cfg)
	if err != nil {
		return err
	}
	if err := s.lookUp(ctx); err != nil {
		return err
	}
	return s.createLabels(ctx)
}

func mayReplace(ctx context.Context, talk dialogue, path string, force bool) (bool, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return false, nil // if it is there after all, writing it says so
	case !info.Mode().IsRegular():
		return false, usage(fmt.Errorf("%s is not a file; name one with --config", path))
	case force:
		return true, nil
	}
	yes, err := talk.confirm(ctx, path+" exists. Replace it?", "no")
	if err == nil && !yes {
		err = usage(fmt.Errorf("%s exists; edit it, replace it with --force, or create only the labels with --labels", path))
	}
	return yes, err
}

func writeConfig(path string, text []byte, replace bool) error {
	// It holds no secret, and a service's user has to read what root wrote.
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if replace {
		if err := os.Rename(path, path+".bak"); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// setup is one run of init.
type setup struct {
	*app
	cfg   *config.Config
	doc   *doctor.Doctor
	hub   *github.Hub
	repos []github.Repository // those of cfg.Repos
	host  func() (suggest.Host, error)
}

func (a *app) newSetup(ctx context.Context, cfg *config.Config) (*setup, error) {
	doc, err := a.newDoctor(cfg)
	if err != nil {
		return nil, err
	}
	hub, err := doc.OpenHub(ctx)
	if err == nil {
		_, err = hub.Self(ctx) // a bad token shows before the first question
	}
	host := sync.OnceValues(func() (suggest.Host, error) { return doc.Host(ctx) })
	return &setup{app: a, cfg: cfg, doc: doc, hub: hub, host: host}, err
}

func (s *setup) lookUp(ctx context.Context) error {
	if len(s.cfg.Repos) == 0 {
		return usage(errors.New("no repository is named; write owner/name, or pass it with --repo"))
	}
	s.repos = nil
	for _, name := range s.cfg.Repos {
		repo, err := s.hub.Lookup(ctx, name)
		if err != nil {
			return err
		}
		s.repos = append(s.repos, repo)
	}
	return nil
}

func (s *setup) createLabels(ctx context.Context) (failures error) {
	for _, repo := range s.repos {
		created, err := s.doc.CreateLabels(ctx, s.hub, repo)
		if len(created) > 0 {
			fmt.Fprintf(s.out, "Created the labels %s in %s.\n", strings.Join(created, ", "), repo.FullName)
		} else if err == nil {
			fmt.Fprintf(s.out, "%s has the labels already.\n", repo.FullName)
		}
		failures = errors.Join(failures, err)
	}
	return failures
}
