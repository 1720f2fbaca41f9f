package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) dismiss() *cobra.Command {
	return a.onItem("dismiss", "Put a stopped item away", func(ctx context.Context, c client.Client, path string) error {
		it, err := client.Post[view.Item](ctx, c, path+"/dismiss", struct{}{})
		if err != nil {
			return err
		}
		return output(a, it, func(it view.Item) string {
			return fmt.Sprintf("Dismissed item %d, %s. `factory retry %[1]d` still goes on with it.\n", it.ID, it.Ref())
		})
	})
}
