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

// OwnsPull reports whether the page is about a pull request as a whole, and not about one review or fix of it.
func (p itemPage) OwnsPull() bool { return p.Pull != nil && p.Kind == work.Issue }

// firstTab is the tab that the page opens on.
func (p itemPage) firstTab() string {
	switch {
	case p.OwnsPull():
		return "overview"
	case p.Reason == "workflow_step_failed":
		return "steps"
	}
	return "transcript"
}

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
	page.About = page.ItemDetail
	if cmp.Or(page.Standing.ItemID, it.ID) != it.ID {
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
	if !v.Form.Has("tab") && !v.Form.Has("before") { // a live page stays on its tab, even if firstTab changes
		v.live.Address = itemPath(it.ID) + "?tab=" + page.Tab
	}
	return show(c, v, "item", page.Title, page)
}

func (c *Console) readTab(ctx context.Context, page *itemPage, it work.Item, before int64) (err error) {
	if page.Tab == "" && before == 0 || page.Tab == "overview" {
		page.Tab = page.firstTab()
	}
	switch page.Tab {
	case "steps": // the item holds them
	case "checks":
		page.Checked = page.ItemDetail
		if page.OwnsPull() && page.Pull.CheckedBy != 0 {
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

func (c *Console) downloadStoredWork(v *visit) error {
	if _, _, err := c.seenItem(v, v.id()); err != nil {
		return err
	}
	stored, err := c.View.Diff(v.Context(), v.id())
	if err != nil {
		return err
	}
	return v.download(fmt.Sprintf("item-%d.patch", v.id()), []byte(stored.Patch))
}
