package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) show() *cobra.Command {
	return a.onItem("show", "Show an item: its history, and what waits for you", func(ctx context.Context, c client.Client, path string) error {
		detail, err := client.Get[view.ItemDetail](ctx, c, path, nil)
		if err != nil {
			return err
		}
		var followUps []view.Item
		if detail.Kind == work.Issue && detail.PullRequest != nil && !a.json {
			onPull, err := client.Get[view.Items](ctx, c, "/items", ref{detail.Repo, detail.PullRequest.Number}.query())
			if err != nil {
				return err
			}
			followUps = slices.DeleteFunc(onPull.Items, func(it view.Item) bool { return it.Kind == work.Issue })
			slices.Reverse(followUps)
		}
		return output(a, detail, func(it view.ItemDetail) string { return detailText(it, followUps) })
	})
}

// detailText ends with what a person has to read or do, which is what stays on the screen.
func detailText(it view.ItemDetail, followUps []view.Item) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s  %s\n", it.Ref(), priorityTag(it.Item)+work.Line(it.Title))
	fmt.Fprintf(&text, "Item %d · %s · %s · attempt %d · %s\n", it.ID, it.Kind, it.Status, it.Attempt, money(it.CostUSD, it.CostEstimated))
	if url := cmp.Or(it.PRURL, it.URL); url != "" {
		fmt.Fprintln(&text, url)
	}
	if it.Image != nil {
		fmt.Fprintln(&text, "Image", it.Image)
	}
	section := func(heading, body string) {
		if strings.TrimSpace(body) != "" {
			fmt.Fprintf(&text, "\n%s\n%s", heading, indent(body))
		}
	}
	section("Timeline", table("", it.Events, func(e view.Event) []string {
		return []string{e.At.Local().Format("Jan 02 15:04:05"), string(e.To), work.Shorten(e.Message, 100)}
	}))
	section("Steps of the workflow "+it.Workflow, stepsText(it))
	section("Runs", table("", it.Runs, runRow))
	section("Commands", checksText(it.CheckRuns()))
	if len(it.RefusedHosts) > 0 {
		section("Hosts that the sandbox refused", strings.Join(it.RefusedHosts, ", ")+"\nList one under sandbox.allow_hosts to let it through.")
	}
	if it.Review != nil {
		section(fmt.Sprintf("Review of %.7s", it.Review.SHA), reviewText(*it.Review))
	}
	if pull := it.PullRequest; pull != nil {
		section(fmt.Sprintf("Pull request #%d, %s", pull.Number, pull.State), pullText(*pull, it.Standing))
	}
	if v := it.Verdict; v != nil {
		section(fmt.Sprintf("Commit %.7s: %s", v.SHA, cmp.Or(v.Result, "no checks")), verdictText(*v))
	}
	section("Since the pull request was opened", followUpsText(followUps))
	for i, approval := range slices.Backward(it.Approvals) {
		if approval.Status == work.RequestPending || i == 0 {
			section(approvalHeading(approval), approvalBody(approval))
		}
	}
	if it.Verdict == nil {
		section(strings.TrimSuffix(work.BeforeAnyChange, ":"), outlookText(it.Outlook))
	}
	if it.ReasonMessage != it.Standing.Why { // the stop has been overtaken
		section("Why it stopped ("+it.Reason+")", it.ReasonMessage)
	}
	section(standingHeading(it.Item), it.Standing.Why)
	section("Next", it.Standing.Next)
	return text.String()
}

// followUpsText lists the reviews and fixes of an issue's pull request, which are given oldest first.
func followUpsText(items []view.Item) string {
	text := table("", items, func(it view.Item) []string {
		return []string{fmt.Sprintf("item %d", it.ID), string(it.Kind), it.Standing.Headline, money(it.CostUSD, it.CostEstimated)}
	})
	for _, it := range slices.Backward(items) {
		if it.Status == work.RereviewRequested {
			return text + fmt.Sprintf("The last fix that was pushed has a commit and checks of its own: see `factory show %d`.", it.ID)
		}
	}
	return text
}

func standingHeading(it view.Item) string {
	heading := "Standing: " + it.Standing.Headline
	if it.Standing.Cause != "" {
		heading += " (" + it.Standing.Cause + ")"
	}
	if id := it.Standing.ItemID; id != 0 && id != it.ID {
		heading += fmt.Sprintf(", in item %d", id)
	}
	return heading
}

func runRow(run view.AgentRun) []string {
	ended := time.Now()
	if run.EndedAt != nil {
		ended = *run.EndedAt
	}
	return []string{run.Stage, run.Agent.Title(), run.Model, run.Outcome, roughDuration(ended.Sub(run.StartedAt)), money(run.CostUSD, run.Estimated)}
}

func reviewText(review view.Review) string {
	parts := []string{strings.TrimSpace(review.Summary)}
	for _, f := range review.Findings {
		text := strings.TrimSpace(f.Message + "\n" + f.Suggestion)
		place := work.Finding{Path: f.Path, Line: f.Line}.Place()
		parts = append(parts, fmt.Sprintf("%s  %s, %s\n%s", place, f.Severity, f.State, strings.TrimRight(indent(text), "\n")))
	}
	if len(review.Unread) > 0 {
		parts = append(parts, "Not read: "+strings.Join(review.Unread, ", "))
	}
	return strings.Join(parts, "\n\n")
}

func approvalHeading(approval view.Approval) string {
	heading := fmt.Sprintf("Approval %d: %s, %s", approval.ID, approval.Kind, approval.Outcome())
	if approval.Status == work.RequestPending {
		return heading + " for another " + roughDuration(time.Until(approval.ExpiresAt))
	}
	if approval.DecidedBy != "" {
		return heading + " by " + approval.DecidedBy
	}
	return heading
}

func approvalBody(approval view.Approval) string {
	parts := []string{strings.TrimSpace(approval.Body)}
	if approval.EditedDraft != nil {
		parts = []string{strings.TrimSpace(approval.EditedDraft.Text()), "What " + approval.DecidedBy + " changed:", strings.TrimSpace(approval.Edits)}
	}
	if approval.Draft != nil {
		for _, diagram := range approval.Draft.Diagrams {
			parts = append(parts, fmt.Sprintf("[Diagram: %s. The Console draws it.]", work.Line(diagram.Name)))
		}
	}
	if approval.Status == work.RequestPending {
		parts = append(parts, fmt.Sprintf("factory approve %d [--note TEXT]\nfactory reject %[1]d --reason TEXT", approval.ID))
	}
	return strings.Join(parts, "\n\n")
}

// pullText adds how an open pull request stands, if the item's own work is over and its standing does not say.
func pullText(pull view.PullRequest, own work.Standing) string {
	text := pull.URL
	if pull.CI != "" {
		text = fmt.Sprintf("CI: %s, on commit %.7s", strings.ReplaceAll(pull.CI, "_", " "), pull.CISHA)
	}
	if pull.State == "open" && own.State == work.StandDone {
		text += "\n" + pull.Standing
	}
	return text
}
