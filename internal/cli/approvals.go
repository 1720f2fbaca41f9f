package cli

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) approvals() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "List what waits for a decision", Args: cobra.NoArgs}
	query := filters(cmd, "status", "show those with this `STATUS`, or all (default pending)", "repo", "only those in `OWNER/NAME`")
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		values := query()
		switch values.Get("status") {
		case "":
			values.Set("status", string(work.RequestPending))
		case "all":
			values.Del("status")
		}
		list, err := client.Get[view.Approvals](ctx, c, "/approvals", values)
		if err != nil {
			return err
		}
		return output(a, list, approvalsText)
	})
}

func approvalsText(list view.Approvals) string {
	if len(list.Approvals) == 0 {
		return "Nothing waits for a decision.\n"
	}
	return table("ID\tITEM\tKIND\tREF\tSTATUS\tTITLE", list.Approvals, func(approval view.Approval) []string {
		status := string(approval.Status)
		if approval.Status == work.RequestPending {
			status += ", " + roughDuration(time.Until(approval.ExpiresAt)) + " left"
		}
		if approval.Baseline != nil && len(approval.Baseline.Caveats()) > 0 {
			status += ", trouble on its base"
		}
		return []string{
			strconv.FormatInt(approval.ID, 10), strconv.FormatInt(approval.ItemID, 10), string(approval.Kind),
			approval.Ref(), status, work.Shorten(approval.Title, 60),
		}
	}) + nextPageHint(list.Next)
}

func (a *app) approve() *cobra.Command {
	var body api.Approve
	var edit bool
	cmd := a.decision("approve", "Approve a draft, a change or a proposal", func(ctx context.Context, c client.Client, path string) (view.Approval, error) {
		if edit {
			return approveEdited(ctx, c, path, body)
		}
		return client.Post[view.Approval](ctx, c, path+"/approve", body)
	})
	cmd.Flags().BoolVar(&edit, "edit", false, "open the draft in $EDITOR, and approve what is saved")
	cmd.Flags().StringVar(&body.Note, "note", "", "`TEXT` for the implementer")
	cmd.Flags().StringVar(&body.Digest, "digest", "", "approve only if the request has this `DIGEST`")
	return cmd
}

func (a *app) reject() *cobra.Command {
	var body api.Reject
	cmd := a.decision("reject", "Reject a draft, a change or a proposal", func(ctx context.Context, c client.Client, path string) (view.Approval, error) {
		return client.Post[view.Approval](ctx, c, path+"/reject", body)
	})
	cmd.Flags().StringVar(&body.Reason, "reason", "", "what is wrong, as `TEXT` for the next try")
	_ = cmd.MarkFlagRequired("reason") // it is defined just above
	return cmd
}

func (a *app) decision(verb, short string, send func(ctx context.Context, c client.Client, path string) (view.Approval, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " ID", Short: short, Args: cobra.ExactArgs(1),
		Long: short + ". ID is the approval's, as `factory approvals` lists it, or owner/name#12.",
	}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		path, err := approvalPath(ctx, c, args[0])
		if err != nil {
			return err
		}
		approval, err := send(ctx, c, path)
		if err != nil {
			return err
		}
		return output(a, approval, func(approval view.Approval) string {
			return fmt.Sprintf("Approval %d is %s: %s for %s, %s\n",
				approval.ID, approval.Outcome(), approval.Kind, approval.Ref(), work.Line(approval.Title))
		})
	})
}
