package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) notices() *cobra.Command {
	resolve := &cobra.Command{Use: "resolve ID", Short: "Put a notice away", Args: cobra.ExactArgs(1)}
	a.remote(resolve, func(ctx context.Context, c client.Client, args []string) error {
		path, err := listedPath("notices", args[0])
		if err != nil {
			return err
		}
		notice, err := client.Post[view.Notice](ctx, c, path+"/resolve", struct{}{})
		if err != nil {
			return err
		}
		return output(a, notice, func(notice view.Notice) string { return fmt.Sprintf("Resolved notice %d.\n", notice.ID) })
	})

	cmd := &cobra.Command{Use: "notices", Short: "List what an operator should know of", Args: cobra.NoArgs}
	cmd.AddCommand(resolve)
	query := filters(cmd)
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		list, err := client.Get[view.Notices](ctx, c, "/notices", query())
		if err != nil {
			return err
		}
		return output(a, list, noticesText)
	})
}

func noticesText(list view.Notices) string {
	if len(list.Notices) == 0 {
		return "No notices.\n"
	}
	return table("ID\tCODE\tSINCE\tMESSAGE", list.Notices, func(notice view.Notice) []string {
		return []string{strconv.FormatInt(notice.ID, 10), notice.Code, ago(notice.CreatedAt), notice.Message}
	}) + nextPageHint(list.Next)
}
