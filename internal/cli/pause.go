package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) pause() *cobra.Command {
	return a.onPull("pause", "Take an item's pull request over", "factory leaves the pull request of item %[1]d alone until `factory resume %[1]d`.\n")
}

func (a *app) resume() *cobra.Command {
	return a.onPull("resume", "Give an item's pull request back", "factory has the pull request of item %d back.\n")
}

func (a *app) onPull(verb, short, done string) *cobra.Command {
	return a.onItem(verb, short, func(ctx context.Context, c client.Client, path string) error {
		it, err := client.Post[view.Item](ctx, c, path+"/"+verb, struct{}{})
		if err != nil {
			return err
		}
		return output(a, it, func(it view.Item) string { return fmt.Sprintf(done, it.ID) })
	})
}
