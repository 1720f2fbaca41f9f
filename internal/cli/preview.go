package cli

import (
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) preview() *cobra.Command {
	var workflow, file string
	cmd := a.withJSONFlag(&cobra.Command{
		Use:   "preview REF",
		Short: "Draft an issue's requirements or review a pull request, and post nothing",
		Long: "Draft an issue's requirements or review a pull request with the local config, and print the result.\n" +
			"Nothing is written to GitHub. It needs the same credentials as `factory serve`, but no daemon,\n" +
			"and it leaves a running one alone. Progress and cost go to standard error.",
		Example: "  factory preview owner/name#12\n  factory preview owner/name#12 --workflow design",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, request, err := a.previewRequest(args[0])
			if err != nil {
				return err
			}
			if request.Workflow = strings.ToLower(workflow); file != "" {
				if err := opts.Config.TryRepoFile(request.Repo, file); err != nil {
					return usage(err)
				}
			}
			fmt.Fprintf(a.errOut, "Previewing %s#%d. Nothing is written to GitHub; a run of the agent may spend up to %s.\n",
				request.Repo, request.Number, money(opts.Config.Budget.RunUSD, false))
			result, err := daemon.Preview(cmd.Context(), opts, request)
			if err == nil {
				fmt.Fprintln(a.errOut)
				err = output(a, result, func(result daemon.Previewed) string { return strings.TrimSpace(result.Markdown) + "\n" })
			}
			if err == nil || result.CostUSD > 0 {
				fmt.Fprintf(a.errOut, "\nThis preview cost %s.\n", money(result.CostUSD, result.CostEstimated))
			}
			return err
		},
	})
	cmd.Flags().StringVar(&workflow, "workflow", "", "run those steps of the workflow `NAME` that only read (default: issue)")
	cmd.Flags().StringVar(&file, "file", "", "also take the workflows in `FILE`, a "+config.RepoFile+" that is not pushed yet")
	return cmd
}

func (a *app) previewRequest(text string) (opts daemon.Options, request daemon.PreviewRequest, err error) {
	target, err := parseRef(text)
	if err == nil {
		request.Repo, err = config.ParseRepo(target.repo)
	}
	if err != nil {
		return opts, request, usage(fmt.Errorf("%q is not owner/name#12 or the URL of an issue or a pull request", text))
	}
	request.Number, request.Progress = target.number, func(entry view.Entry) { fmt.Fprint(a.errOut, entryText(entry)) }
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return opts, request, usage(err)
	}
	opts, err = a.daemonOptions(cfg)
	if os.Getenv("FACTORY_LOG_LEVEL") == "" { // the log speaks of items and commands that a preview does not have
		opts.Log = slog.New(slog.DiscardHandler)
	}
	return opts, request, err
}
