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
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/demo"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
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

// The sections of the help.
const (
	runGroup     = "run"
	workGroup    = "work"
	operateGroup = "operate"
)

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "factory",
		Short: "Turn labelled GitHub issues into pull requests, with Claude Code",
		Long: "factory turns labelled GitHub issues into pull requests, with Claude Code.\n\n" +
			"Try it with `factory demo`, or start it with `factory serve --repo owner/name`.\n" +
			"Wherever an ID is asked for, owner/name#12 or a GitHub URL will do.",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", "", "config `FILE` (default $FACTORY_CONFIG, or ~/.config/factory/factory.yaml)")
	root.PersistentFlags().StringVar(&a.stateDir, "state-dir", "", "state `DIR` (default $FACTORY_STATE_DIR, or ~/.local/state/factory)")
	cobra.EnableCommandSorting = false
	section := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			root.AddCommand(command)
		}
	}
	section(runGroup, "Run:", append([]*cobra.Command{a.serve(), a.demo(), a.config()}, a.setupCommands()...)...)
	section(workGroup, "Work:", a.items(), a.show(), a.logs(), a.diff(), a.approvals(), a.approve(), a.reject(), a.cancel(), a.retry())
	section(operateGroup, "Operate:", slices.Concat(
		a.consoleCommands(), a.operateCommands(), a.upkeepCommands(), []*cobra.Command{a.notices(), a.version()})...)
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

// safeWriter keeps secrets and escape codes from reaching a terminal. Each
// Write has to hold whole lines.
type safeWriter struct {
	to     io.Writer
	masker *secret.Masker
}

func (w safeWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.to, work.Printable(w.masker.Mask(string(text))))
	return len(text), err
}
