package cli

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/pipeline"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) audit() *cobra.Command {
	var detach bool
	cmd := &cobra.Command{
		Use:   "audit [ID]",
		Short: "Have the agent study the records now, and print its report",
		Long: "Have the agent study the records since the last audit, and print its report.\n" +
			"With the ID of an earlier audit, print that report and start nothing.",
		Args: cobra.MaximumNArgs(1),
	}
	cmd.Flags().BoolVar(&detach, "no-wait", false, "start the audit, and do not wait for its report")
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		if len(args) == 1 {
			return a.printAudit(ctx, c, url.PathEscape(args[0]))
		}
		start, err := client.Post[pipeline.AuditStart](ctx, c, "/audits", struct{}{})
		if err != nil {
			return err
		}
		if start.ItemID == nil || detach {
			return output(a, start, func(start pipeline.AuditStart) string { return start.Message + "\n" })
		}
		fmt.Fprintln(a.errOut, start.Message, "It goes on if you stop waiting.")
		if err := a.awaitAudit(ctx, c, *start.ItemID); err != nil {
			return err
		}
		return a.printAudit(ctx, c, fmt.Sprint(*start.ItemID))
	})
}

func (a *app) awaitAudit(ctx context.Context, c client.Client, id int64) error {
	for ; ; time.Sleep(time.Second / 4) {
		it, err := client.Get[view.Item](ctx, c, fmt.Sprintf("/items/%d", id), nil)
		switch {
		case ctx.Err() != nil:
			return fmt.Errorf("the audit goes on; `factory audit %d` prints its report once it is done", id)
		case err != nil || it.Status == work.Audited:
			return err
		case !it.Status.Active():
			return fmt.Errorf("audit %d is %s: %s %s", id, it.Status, it.ReasonMessage, it.NextAction)
		}
	}
}

func (a *app) printAudit(ctx context.Context, c client.Client, id string) error {
	audit, err := client.Get[view.Audit](ctx, c, "/audits/"+id, nil)
	if err != nil {
		return err
	}
	return output(a, audit, auditText)
}

func auditText(audit view.Audit) string {
	parts := []string{
		fmt.Sprintf("# Audit %d, %s to %s (%s)", audit.ItemID, audit.Since.Local().Format(time.DateOnly),
			audit.Until.Local().Format(time.DateOnly), money(audit.CostUSD, audit.CostEstimated)),
		strings.TrimSpace(audit.Summary), strings.TrimSpace(audit.Markdown),
	}
	for i, proposal := range audit.Proposals {
		parts = append(parts, fmt.Sprintf("## Proposal %d: %s", i+1, work.Line(proposal.Title)), strings.TrimSpace(proposal.Body))
		switch {
		case proposal.Status == string(work.RequestPending):
			parts = append(parts, fmt.Sprintf("File it with `factory approve %d`, or `factory reject %[1]d --reason TEXT`.", *proposal.ApprovalID))
		case proposal.ApprovalID != nil:
			parts = append(parts, "It was "+proposal.Status+".")
		}
	}
	return strings.TrimSpace(strings.Join(append(parts, audit.Unfiled), "\n\n")) + "\n"
}
