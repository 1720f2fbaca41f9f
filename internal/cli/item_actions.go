package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

// itemAction makes a command that posts body to an item's route of the same name.
func itemAction[In any](a *app, verb, short string, body In, text func(view.Item) string) *cobra.Command {
	return a.onItem(verb, short, func(ctx context.Context, c client.Client, path string) error {
		it, err := client.Post[view.Item](ctx, c, path+"/"+verb, body)
		if err != nil {
			return err
		}
		return output(a, it, text)
	})
}

func (a *app) retry() *cobra.Command {
	var body api.Retry
	cmd := itemAction(a, "retry", "Go on from where an item stopped, or start one that is blocked", &body, func(it view.Item) string {
		return fmt.Sprintf("Item %d, %s, is %s again.\n", it.ID, it.Ref(), it.Status)
	})
	cmd.Flags().StringVar(&body.Note, "note", "", "`TEXT` for the agent to read")
	return cmd
}

func (a *app) dismiss() *cobra.Command {
	return itemAction(a, "dismiss", "Put a stopped item away", struct{}{}, func(it view.Item) string {
		return fmt.Sprintf("Dismissed item %d, %s. `factory retry %[1]d` still goes on with it.\n", it.ID, it.Ref())
	})
}

func (a *app) pause() *cobra.Command {
	return itemAction(a, "pause", "Take an item's pull request over", struct{}{}, func(it view.Item) string {
		return fmt.Sprintf("factory leaves the pull request of item %[1]d alone until `factory resume %[1]d`.\n", it.ID)
	})
}

func (a *app) resume() *cobra.Command {
	return itemAction(a, "resume", "Give an item's pull request back", struct{}{}, func(it view.Item) string {
		return fmt.Sprintf("factory has the pull request of item %d back.\n", it.ID)
	})
}

func (a *app) cancel() *cobra.Command {
	cmd := &cobra.Command{Use: "cancel ID", Short: "End an item and stop its agent", Args: cobra.ExactArgs(1)}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := pickedPath(ctx, c, args[0], atWork)
		if err != nil {
			return err
		}
		it, err := client.Post[view.Item](ctx, c, path+"/cancel", struct{}{})
		if err != nil {
			return err
		}
		return output(a, it, func(it view.Item) string {
			return fmt.Sprintf("Cancelled item %d, %s.\n%s\n", it.ID, it.Ref(), it.NextAction)
		})
	})
}
