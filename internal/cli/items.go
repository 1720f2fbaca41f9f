package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) items() *cobra.Command {
	cmd := &cobra.Command{Use: "items", Short: "List work items, newest first", Args: cobra.NoArgs}
	query := filters(cmd, "status", "only those with this `STATUS`", "standing", "only those whose work stands in this `STATE`",
		"kind", "only those of this `KIND`", "repo", "only those in `OWNER/NAME`")
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		list, err := client.Get[view.Items](ctx, c, "/items", query())
		if err != nil {
			return err
		}
		return output(a, list, itemsText)
	})
}

func itemsText(list view.Items) string {
	if len(list.Items) == 0 {
		return "No items. Label an issue to start one.\n"
	}
	return table("ID\tKIND\tREF\tSTATUS\tSTANDING\tCOST\tUPDATED\tTITLE", list.Items, func(it view.Item) []string {
		return []string{
			strconv.FormatInt(it.ID, 10), string(it.Kind), it.Ref(), string(it.Status), it.Standing.Headline,
			money(it.CostUSD, it.CostEstimated), ago(it.UpdatedAt), priorityTag(it) + work.Shorten(it.Title, 60),
		}
	}) + nextPageHint(list.Next)
}

// priorityTag goes before an item's title.
func priorityTag(it view.Item) string {
	if it.Priority == "" {
		return ""
	}
	return "[" + it.Priority + "] "
}

// onItem makes a command that takes an item's id or ref, and is given its route.
func (a *app) onItem(use, short string, run func(ctx context.Context, c client.Client, path string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use + " ID", Short: short, Args: cobra.ExactArgs(1)}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := itemPath(ctx, c, args[0])
		if err != nil {
			return err
		}
		return run(ctx, c, path)
	})
}

func (a *app) diff() *cobra.Command {
	return a.onItem("diff", "Print an item's stored work as a patch", func(ctx context.Context, c client.Client, path string) error {
		diff, err := client.Get[view.Diff](ctx, c, path+"/diff", nil)
		if err != nil {
			return err
		}
		defer a.nameLaterEdits("diff", diff.LaterEdits)
		if a.json || isTerminal(os.Stdout) {
			return output(a, diff, func(diff view.Diff) string { return diff.Patch })
		}
		// `git apply` needs every byte as it is.
		if diff.PatchBytes == nil {
			diff.PatchBytes = []byte(diff.Patch)
		}
		_, err = os.Stdout.Write(diff.PatchBytes)
		return err
	})
}

// nameLaterEdits says, apart from a command's output, which item holds edits that the output lacks.
func (a *app) nameLaterEdits(command string, itemID int64) {
	if itemID != 0 {
		fmt.Fprintf(a.errOut, "This lacks the edits of item %d, a later fix that ended short. `factory %s %[1]d` has them.\n", itemID, command)
	}
}
