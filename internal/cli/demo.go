package cli

import (
	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/demo"
)

func (a *app) demo() *cobra.Command {
	var opts demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try factory against a simulated GitHub and a scripted agent",
		Long: "Try factory against a simulated GitHub and a scripted agent. The daemon, PostgreSQL and git are real.\n" +
			"It needs no account and no network, costs nothing, and leaves nothing behind.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Version, opts.Log, opts.Masker, opts.Out = buildVersion().Version, a.logger(), a.masker, a.out
			opts.StateDir = a.stateDir
			return demo.Run(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.Listen, "listen", "127.0.0.1:0", "listen on `ADDR`; port 0 takes a free one")
	cmd.Flags().BoolVar(&opts.Auto, "auto", false, "approve by itself, and exit once the pull request exists")
	return cmd
}
