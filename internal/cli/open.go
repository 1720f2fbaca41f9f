package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
)

func (a *app) open() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "open",
		Short: "Print a one-time sign-in link to the Console",
		Long:  "Print a link that signs one browser in to the Console as an operator. It can be used once, within 30 minutes.",
		Args:  cobra.NoArgs,
	}
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		link, err := client.Post[api.SignInLink](ctx, c, "/sign-in-links", struct{}{})
		if err != nil {
			return err
		}
		return output(a, link, func(link api.SignInLink) string { return link.URL + "\n" })
	})
}
