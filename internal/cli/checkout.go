package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/checkout"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) checkout() *cobra.Command {
	cmd := &cobra.Command{
		Use: "checkout ID [DIR]", Short: "Put an item's work on a branch of a local clone, pushed or not", Args: cobra.RangeArgs(1, 2),
		Long: "Put an item's work on a branch of a local clone, pushed or not.\n\n" +
			"DIR is the current directory by default, and is cloned first if it is missing or empty.",
	}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := itemPath(ctx, c, args[0])
		if err != nil {
			return err
		}
		source, err := client.Get[view.Checkout](ctx, c, path+"/checkout", nil)
		if err != nil {
			return err
		}
		dir := "."
		if len(args) == 2 {
			dir = args[1]
		}
		result, err := checkout.Into(ctx, dir, source)
		if err != nil {
			return err
		}
		defer a.nameLaterEdits("checkout", source.LaterEdits)
		return output(a, result, func(result checkout.Result) string {
			what := fmt.Sprintf("the stored work of item %d", source.ItemID)
			if result.Pushed {
				what = fmt.Sprintf("the head of pull request #%d", source.Pull)
			}
			return fmt.Sprintf("Switched to %s, which holds %.7s, %s.\n", result.Branch, result.SHA, what)
		})
	})
}
