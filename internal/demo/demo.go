// Package demo runs the real daemon, database and git against a simulated
// GitHub and a scripted agent.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
)

const repoName = "demo/greeter"

// Options says how to run the demo.
type Options struct {
	Listen string
	Auto   bool // approve the first draft, and return once its pull request exists
	// StateDir, if set, has to be new or empty. It is removed afterwards, like the default.
	StateDir string
	Version  string
	Log      *slog.Logger
	Masker   *secret.Masker
	Out      io.Writer
}

// RunAgent acts as the scripted agent if args ask for it, which they do when the demo starts "claude".
func RunAgent(args []string) (code int, isAgent bool) {
	if len(args) == 0 || args[0] != agent.Command {
		return 0, false
	}
	return agent.Main(args[1:]), true
}

// scene holds the simulated GitHub, its people, and a client of the daemon.
type scene struct {
	Options
	dir        string
	github     *github.Server
	repo       *github.Repo
	maintainer *github.User
	account    *github.User // factory's own
	api        client.Client
}

// Run runs the demo until ctx ends, or with Auto until there is a pull request.
func Run(ctx context.Context, opts Options) (err error) {
	s := &scene{Options: opts}
	if !s.Auto {
		s.Log = slog.New(errorsOnly{s.Log.Handler()})
	}
	if s.dir, err = os.MkdirTemp("", "factory-demo-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dirs.Remove(s.dir)) }()
	// The directory is removed at the end, so it must be known to hold nothing.
	if entries, err := os.ReadDir(s.StateDir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &daemon.SetupError{Message: s.StateDir + " is not an empty directory; give the demo a --state-dir of its own, or none"}
	}
	s.StateDir = cmp.Or(s.StateDir, filepath.Join(s.dir, "state"))
	defer func() { err = errors.Join(err, dirs.Remove(s.StateDir)) }()

	if s.github, err = github.Start(github.Options{Dir: s.dir, RateLimit: 1_000_000}); err != nil {
		return err
	}
	defer s.github.Close()
	s.maintainer, s.account = s.github.AddUser("maintainer"), s.github.AddUser("factory")
	s.repo = s.github.AddRepo(repoName, github.RepoOptions{Files: agent.Project()})
	s.repo.Grant(s.maintainer, github.Admin)
	s.repo.Grant(s.account, github.Write)
	fmt.Fprintln(s.Out, "This is a demo. GitHub is simulated and the agent is scripted, so nothing leaves this machine and the costs are made up.")

	d, err := s.openDaemon(ctx)
	if err != nil {
		return err
	}
	defer d.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.Serve(ctx) })
	group.Go(func() error {
		if !s.Auto {
			return s.tour(ctx)
		}
		defer stop()
		return s.play(ctx)
	})
	return group.Wait()
}

func (s *scene) openDaemon(ctx context.Context) (*daemon.Daemon, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pace := 5 * time.Second // slow enough to watch
	if s.Auto {
		pace = time.Second
	}
	cfg := config.Default()
	if cfg.Claude.Command, err = agent.Install(s.dir, executable, agent.Options{Delay: pace, CostUSD: 0.42}); err != nil {
		return nil, err
	}
	everySecond, err := config.ParseCron("* * * * * *")
	if err != nil {
		return nil, err
	}
	cfg.Schedules.PollIssues, cfg.Schedules.PollPRs, cfg.Schedules.WatchCI = everySecond, everySecond, everySecond
	cfg.GitHub.WritesPerMinute, cfg.Audit.Repo = 0, repoName
	cfg.Repos, cfg.GitHub.URL, cfg.Console.Listen = []string{repoName}, s.github.URL, s.Listen

	// None of the real environment's credentials is read.
	made := map[string]string{"GITHUB_TOKEN": s.account.Token, "ANTHROPIC_API_KEY": "no-model-is-called"}
	secrets, err := config.LoadSecrets(cfg, func(name string) string { return made[name] })
	if err != nil {
		return nil, err
	}
	state := daemon.StateDir(s.StateDir)
	d, err := daemon.Open(ctx, daemon.Options{
		Config: cfg, Secrets: secrets, StateDir: state, Version: s.Version, Log: s.Log, Masker: s.Masker,
	})
	if err != nil {
		return nil, err
	}
	s.api = client.Client{URL: d.URL(), Actor: s.maintainer.Login}
	if s.api.Token, err = state.Token(); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}
