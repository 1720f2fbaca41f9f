package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) holds() *cobra.Command {
	cmd := &cobra.Command{Use: "holds", Short: "List what keeps new work waiting", Args: cobra.NoArgs}
	query := filters(cmd)
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		list, err := client.Get[view.Holds](ctx, c, "/holds", query())
		if err != nil {
			return err
		}
		return output(a, list, holdsText)
	})
}

func holdsText(list view.Holds) string {
	if len(list.Holds) == 0 {
		return "Nothing is held.\n"
	}
	return table("ID\tREPOSITORY\tENDS\tBY\tREASON", list.Holds, func(hold view.Hold) []string {
		ends := ahead(hold.Until)
		if hold.OpenEnded {
			ends = "when a try succeeds"
		}
		return []string{strconv.FormatInt(hold.ID, 10), cmp.Or(hold.Repo, "all"), ends, cmp.Or(hold.CreatedBy, "factory"), hold.Reason}
	}) + nextPageHint(list.Next) + "`factory release ID` ends one early.\n"
}

// pauseFlags adds the flags that say for how long and why.
func pauseFlags(cmd *cobra.Command, pause *api.Pause) {
	cmd.Flags().StringVar(&pause.Duration, "for", "", "how long, as a `DURATION` like 90m, 2h or 7d")
	cmd.Flags().StringVar(&pause.Reason, "reason", "", "`TEXT` that tells others why")
	_, _ = cmd.MarkFlagRequired("for"), cmd.MarkFlagRequired("reason") // both exist
}

func (a *app) hold() *cobra.Command {
	cmd := &cobra.Command{
		Use: "hold [OWNER/NAME]", Short: "Pause new work for a time", Args: cobra.MaximumNArgs(1),
		Long:    "Pause claims and new agent runs, in one repository or in all. Agents that are running finish.",
		Example: `  factory hold owner/name --for 2h --reason "Release in progress"`,
	}
	var body api.Hold
	pauseFlags(cmd, &body.Pause)
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		if len(args) == 1 {
			// An unset variable in a script must not hold everything.
			if body.Repo = args[0]; body.Repo == "" {
				return usage(errors.New("repo: it is empty; leave it out to hold every repository"))
			}
		}
		hold, err := client.Post[view.Hold](ctx, c, "/holds", body)
		if err != nil {
			return err
		}
		return output(a, hold, func(hold view.Hold) string {
			return fmt.Sprintf("New work in %s is held until %s. `factory release %d` ends that early.\n",
				cmp.Or(hold.Repo, "every repository"), localTime(hold.Until), hold.ID)
		})
	})
}

func (a *app) release() *cobra.Command {
	cmd := &cobra.Command{Use: "release ID", Short: "End a hold, or overrule one of factory's own", Args: cobra.ExactArgs(1)}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := listedPath("holds", args[0])
		if err != nil {
			return err
		}
		hold, err := client.Do[view.Hold](ctx, c, http.MethodDelete, path, nil, nil)
		if err != nil {
			return err
		}
		return output(a, hold, func(hold view.Hold) string { return fmt.Sprintf("Released hold %d.\n", hold.ID) })
	})
}
