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
	Pending []view.Approval
	MayAct  bool

	// Only what the tab shows is read.
	Tab     string
	Entries []view.Entry
	Earlier int64 // the cursor of the entries before these, if there may be any
	AtEnd   bool
	Diff    diff
	Reviews []view.Review

	Undelivered []view.Message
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
	page.Pending = slices.DeleteFunc(slices.Clone(page.Approvals), func(a view.Approval) bool { return a.Status != work.RequestPending })
	if err := c.readTab(ctx, &page, it, number(v.Form.Get("before"))); err != nil {
		return err
	}
	return show(c, v, "item", page.Title, page)
}

func (c *Console) readTab(ctx context.Context, page *itemPage, it work.Item, before int64) (err error) {
	switch page.Tab {
	case "checks":
	case "changes":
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
		_, err = c.Items.Retry(v.Context(), v.id(), v.field("note"), v.viewer.Name)
	}
	return v.back(itemPath(v.id())), err
}
