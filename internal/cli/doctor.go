package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/work"
)

type diagnosis struct {
	OK       bool             `json:"ok"`
	Findings []doctor.Finding `json:"findings"`
}

func (a *app) doctor() *cobra.Command {
	var repos []string
	var runChecks bool
	cmd := a.withJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check everything that factory needs, and say how to mend it",
		Long: "Check everything that factory needs, and say how to mend it.\n" +
			"It spends nothing, posts nothing, and may run beside the daemon. It exits with 1 if a check fails.",
		Example: "  factory doctor\n  factory doctor --checks --repo owner/name",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.configFor(repos)
			if err != nil {
				return err
			}
			return a.examine(cmd.Context(), cfg, doctor.Scope{SkipOwners: len(repos) > 0, RunChecks: runChecks, Running: a.showRunning})
		},
	})
	cmd.Flags().StringArrayVar(&repos, "repo", nil, "examine `OWNER/NAME` in place of those in the config; may be repeated")
	cmd.Flags().BoolVar(&runChecks, "checks", false, "also run each repository's setup and checks in the sandbox, and keep the prepared tree")
	return cmd
}

// configFor is the config, narrowed to some repositories if any are given.
func (a *app) configFor(repos []string) (*config.Config, error) {
	cfg, err := config.Load(a.configPath)
	if err == nil && len(repos) > 0 {
		cfg.Repos = nil
		err = cfg.AddRepos(repos...)
	}
	return cfg, usage(err)
}

func (a *app) newDoctor(cfg *config.Config) (*doctor.Doctor, error) {
	opts, err := a.daemonOptions(cfg)
	if err != nil {
		return nil, err
	}
	return daemon.NewDoctor(opts)
}

func (a *app) examine(ctx context.Context, cfg *config.Config, scope doctor.Scope) error {
	doc, err := a.newDoctor(cfg)
	if err != nil {
		return err
	}
	var result diagnosis
	counts, repo := map[doctor.Status]int{}, ""
	err = doc.Examine(ctx, scope, func(f doctor.Finding) {
		result.Findings = append(result.Findings, f)
		counts[f.Status]++
		if a.json {
			return
		}
		if f.Repo != repo {
			repo = f.Repo
			fmt.Fprintf(a.out, "\n%s\n", repo)
		}
		fmt.Fprint(a.out, findingText(f))
	})
	if err != nil {
		return err
	}
	result.OK = counts[doctor.Failed] == 0
	err = output(a, result, func(diagnosis) string {
		return fmt.Sprintf("\n%d ok, %d with a warning, %d failed.\n", counts[doctor.OK], counts[doctor.Warning], counts[doctor.Failed])
	})
	if err == nil && !result.OK {
		return errors.New("a check failed; apply its remedy, then run `factory doctor` again")
	}
	return err
}

// showRunning writes to standard error, which leaves the JSON whole.
func (a *app) showRunning(check, repo, command string) {
	fmt.Fprintf(a.errOut, "%-8s %-12s %s in %s\n", "running", check, work.Printable(work.Code(work.Shorten(work.Line(command), 80))), repo)
}

func findingText(f doctor.Finding) string {
	const margin = "\n                      "
	mark := map[doctor.Status]string{doctor.OK: "ok", doctor.Warning: "warning", doctor.Failed: "FAILED"}[f.Status]
	text := fmt.Sprintf("%-8s %-12s %s", mark, f.Check, work.Line(f.Detail))
	if f.Seconds > 0 && f.Status != doctor.OK { // a command that passed says so itself
		text += fmt.Sprintf(" (after %.1fs)", f.Seconds)
	}
	if f.Output != "" {
		text += strings.ReplaceAll("\n"+f.Output, "\n", margin+"| ")
	}
	if f.Remedy != "" {
		text += margin + "Remedy: " + work.Line(f.Remedy)
	}
	return text + "\n"
}
