package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) steer() *cobra.Command {
	cmd := &cobra.Command{
		Use: "steer ID TEXT", Short: "Tell the agent something, now or at its next run", Args: cobra.MinimumNArgs(2),
		Example: `  factory steer 12 "Keep the old flag working."`,
	}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := itemPath(ctx, c, args[0])
		if err != nil {
			return err
		}
		steered, err := client.Post[view.Steered](ctx, c, path+"/steer", api.Steer{Text: strings.Join(args[1:], " ")})
		if err != nil {
			return err
		}
		return output(a, steered, func(steered view.Steered) string { return steered.Sentence() + "\n" })
	})
}
