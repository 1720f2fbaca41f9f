package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

type itemPage struct {
	view.ItemDetail
	Journey view.Journey
	Family  []view.Journey // the others that share its budget
	Phases  []view.Phase
	About   view.ItemDetail // the item that the standing speaks of: this one, or a review or fix of its pull request
	Pull    *view.Pull
	MayAct  bool

	// Only what the tab shows is read.
	Tab     string
	Entries []view.Entry
	Earlier int64 // the cursor of the entries before these, if there may be any
	AtEnd   bool
	Diff    diff
	Reviews []view.Review
	Checked view.ItemDetail // the item that ran the checks to show

	Undelivered []view.Message
}

// Proposals lists the new issues that wait for a decision.
func (p itemPage) Proposals() []view.Approval {
	return slices.DeleteFunc(slices.Clone(p.Approvals), func(a view.Approval) bool {
		return a.Status != work.RequestPending || a.Kind != work.ProposalRequest
	})
}

// Leads reports whether the page is about a pull request as a whole, and not about one review or fix of it.
func (p itemPage) Leads() bool { return p.Pull != nil && p.Kind == work.Issue }

func (c *Console) itemPage(v *visit) error {
	it, mayAct, err := c.seenItem(v, v.id())
	if err != nil {
		return err
	}
	if err := c.follow(v, view.Subject{ItemID: it.ID}, itemPath(it.ID)); err != nil {
		return err
	}
	ctx, page := v.Context(), itemPage{MayAct: mayAct, Tab: v.Form.Get("tab")}
	if page.ItemDetail, err = c.View.ItemDetail(ctx, it.ID); err != nil {
		return err
	}
	if page.Phases, err = c.View.Timeline(ctx, page.ItemDetail); err != nil {
		return err
	}
	family, err := c.View.Family(ctx, it)
	if err != nil {
		return err
	}
	for _, member := range slices.Backward(family) {
		if member.ID == it.ID {
			page.Journey = member
		} else {
			page.Family = append(page.Family, member)
		}
	}
	if page.About = page.ItemDetail; cmp.Or(page.Standing.ItemID, it.ID) != it.ID {
		if page.About, err = c.View.ItemDetail(ctx, page.Standing.ItemID); err != nil {
			return err
		}
	}
	if page.Pull, err = c.View.PullOf(ctx, it); err != nil {
		return err
	}
	if err := c.readTab(ctx, &page, it, number(v.Form.Get("before"))); err != nil {
		return err
	}
	if !v.Form.Has("tab") && !v.Form.Has("before") { // a reader stays on a tab when another becomes the first
		v.live.Address = itemPath(it.ID) + "?tab=" + page.Tab
	}
	return show(c, v, "item", page.Title, page)
}

func (c *Console) readTab(ctx context.Context, page *itemPage, it work.Item, before int64) (err error) {
	if page.Tab == "" && before == 0 || page.Tab == "overview" {
		if page.Tab = "transcript"; page.Leads() {
			page.Tab = "overview"
		} else if page.Reason == "workflow_step_failed" {
			page.Tab = "steps"
		}
	}
	switch page.Tab {
	case "steps": // the item holds them
	case "checks":
		if page.Checked = page.ItemDetail; page.Leads() && page.Pull.CheckedBy != 0 {
			page.Checked, err = c.View.ItemDetail(ctx, page.Pull.CheckedBy)
		}
	case "changes", "overview":
		page.Diff, err = c.presentDiff(ctx, it)
	case "reviews":
		page.Reviews, err = c.View.PullReviews(ctx, it.Repo.ID, cmp.Or(it.PRNumber, it.Number))
	default:
		page.Tab, page.AtEnd = "transcript", before == 0
		if page.Undelivered, err = c.View.Undelivered(ctx, it.ID); err != nil {
			return err
		}
		if page.Entries, err = c.View.EntriesBefore(ctx, it.ID, before, entriesPerPage); len(page.Entries) == entriesPerPage {
			page.Earlier = page.Entries[0].ID
		}
	}
	return err
}

func (c *Console) downloadPatch(v *visit) error {
	if _, _, err := c.seenItem(v, v.id()); err != nil {
		return err
	}
	stored, err := c.View.Diff(v.Context(), v.id())
	if err != nil {
		return err
	}
	return v.download(fmt.Sprintf("item-%d.patch", v.id()), []byte(stored.Patch))
}

func (c *Console) cancel(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		_, err = c.Items.CancelByHand(v.Context(), v.id(), v.viewer.Name)
	}
	return itemPath(v.id()), err
}

func (c *Console) retry(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		_, err = c.Items.RetryByHand(v.Context(), v.id(), v.field("note"), v.viewer.Name)
	}
	return v.back(itemPath(v.id())), err
}

func (c *Console) dismiss(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		err = c.Items.DismissByHand(v.Context(), v.id(), v.viewer.Name)
	}
	return v.back(itemPath(v.id())), err
}
