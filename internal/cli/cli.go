// Package cli is factory's commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/demo"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
)

// The exit codes.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// app is what the commands share.
type app struct {
	configPath string
	stateDir   string
	json       bool

	masker *secret.Masker
	out    io.Writer // safe for untrusted text
	errOut io.Writer
}

// Main runs a command and returns its exit code.
func Main(args []string) int {
	sandbox.RunHelper()
	if code, isAgent := demo.RunAgent(args); isAgent {
		return code
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	masker := &secret.Masker{}
	a := &app{masker: masker, out: safeWriter{os.Stdout, masker}, errOut: safeWriter{os.Stderr, masker}}
	root, running := a.root(), false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateRequiredFlags()
		running = err == nil
		return err
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitDone
	case !running:
		fmt.Fprintf(a.errOut, "factory: %v; see `%s --help`\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(a.errOut, "factory: %v\n", err)
	return exitCode(err)
}

// Commands is the tree of commands, to be read and not run. The help does not show a flag's type.
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "factory",
		Short: "Turn labelled GitHub issues into pull requests, with Claude Code or Codex",
		Long: "factory turns labelled GitHub issues into pull requests, with Claude Code or Codex.\n\n" +
			"Try it with `factory demo`, or start it with `factory serve --repo owner/name`.\n" +
			"Wherever an ID is asked for, owner/name#12 or a GitHub URL will do.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "config `FILE` (default $FACTORY_CONFIG, or ~/.config/factory/factory.yaml)")
	root.PersistentFlags().StringVar(&a.stateDir, "state-dir", "", "state `DIR` (default $FACTORY_STATE_DIR, or ~/.local/state/factory)")
	cobra.EnableCommandSorting = false
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Run:", a.serve(), a.demo(), a.initialise(), a.doctor(), a.config(), a.workflows())
	section("Work:", a.items(), a.show(), a.logs(), a.diff(), a.approvals(), a.approve(), a.reject(), a.cancel(), a.retry(),
		a.dismiss(), a.pause(), a.resume(),
		a.steer(), a.checkout(), a.submit(), a.preview())
	section("Operate:", a.open(), a.notices(), a.holds(), a.hold(), a.release(), a.schedules(), a.costs(), a.quality(), a.audit(),
		a.backup(), a.restore(), a.version())
	return root
}

// usageError is wrong usage or config that shows only once a command runs.
type usageError struct{ error }

func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func exitCode(err error) int {
	_, misused := errors.AsType[usageError](err)
	_, notSetUp := errors.AsType[*daemon.SetupError](err)
	refusal, refused := errors.AsType[*client.Error](err)
	if misused || notSetUp || refused && refusal.Status == http.StatusBadRequest {
		return exitUsage
	}
	return exitFailed
}

func (a *app) daemonOptions(cfg *config.Config) (daemon.Options, error) {
	opts := daemon.Options{
		Config: cfg, ConfigPath: a.configPath,
		Version: buildVersion().Version, Log: a.logger(), Masker: a.masker,
	}
	if opts.ConfigPath == "" {
		opts.ConfigPath, _ = config.DefaultPath() // without a home there is no such file to hide
	}
	if skew, err := time.ParseDuration(os.Getenv("FACTORY_TEST_CLOCK_SKEW")); err == nil {
		opts.Clock.Skew = skew
		opts.Log.Warn("The clock is set wrong, for a test", "skew", skew)
	}
	var err error
	if opts.Secrets, err = config.LoadSecrets(cfg, os.Getenv); err != nil {
		return opts, usage(err)
	}
	opts.StateDir, err = a.state()
	return opts, err
}

func (a *app) state() (daemon.StateDir, error) {
	if a.stateDir != "" {
		return daemon.StateDir(a.stateDir), nil
	}
	dir, err := config.DefaultStateDir()
	return daemon.StateDir(dir), usage(err)
}
