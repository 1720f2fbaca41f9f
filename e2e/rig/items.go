package rig

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// Get reads a route of the API, such as "/items?status=failed".
func Get[T any](d *Daemon, path string) T {
	d.T.Helper()
	value, err := client.Get[T](d.T.Context(), d.API, path, nil)
	if err != nil {
		d.T.Fatalf("GET %s: %v", path, err)
	}
	return value
}

// Ref names an issue of the world's repository for a command.
func (w *World) Ref(number int) string { return fmt.Sprintf("%s#%d", w.Repo.FullName(), number) }

// Items lists the items of a kind on an issue or a pull request, newest first.
func (d *Daemon) Items(kind work.Kind, number int) []view.Item {
	d.T.Helper()
	query := url.Values{"kind": {string(kind)}, "number": {strconv.Itoa(number)}}
	return Get[view.Items](d, "/items?"+query.Encode()).Items
}

// Item reads an item with its history.
func (d *Daemon) Item(id int64) view.ItemDetail {
	d.T.Helper()
	return Get[view.ItemDetail](d, fmt.Sprintf("/items/%d", id))
}

// Await waits for an issue's newest item to be in a status. It fails at once if the item stops in another.
func (d *Daemon) Await(number int, status work.Status) view.ItemDetail {
	d.T.Helper()
	return d.AwaitItem(work.Issue, number, string(status), func(it view.Item) bool { return it.Status == status })
}

// AwaitDraft waits for the draft of an attempt.
func (d *Daemon) AwaitDraft(number, attempt int) view.ItemDetail {
	d.T.Helper()
	return d.AwaitItem(work.Issue, number, fmt.Sprintf("at draft %d", attempt), func(it view.Item) bool {
		return it.Status == work.AwaitingApproval && it.Attempt == attempt
	})
}

// AwaitCycle waits for the nth item of a kind on a pull request to be in a status.
func (d *Daemon) AwaitCycle(kind work.Kind, number, cycle int, status work.Status) view.ItemDetail {
	d.T.Helper()
	return d.AwaitItem(kind, number, fmt.Sprintf("%s in cycle %d", status, cycle), func(it view.Item) bool {
		return it.Cycle == cycle && it.Status == status
	})
}

// AwaitItem waits for the newest item of a kind to meet a condition. It fails at once if the item stops otherwise.
func (d *Daemon) AwaitItem(kind work.Kind, number int, what string, met func(view.Item) bool) view.ItemDetail {
	d.T.Helper()
	var items []view.Item
	testkit.Eventually(d.T, fmt.Sprintf("the %s item of #%d to be %s", kind, number, what), func() bool {
		if items = d.Items(kind, number); len(items) == 0 {
			return false
		}
		if it := items[0]; !met(it) && it.Status.Stopped() {
			d.T.Fatalf("item %d should be %s, but is %s (%s): %s", it.ID, what, it.Status, it.Reason, it.ReasonMessage)
		}
		return met(items[0])
	})
	return d.Item(items[0].ID)
}

// Outcomes says how each of an item's agent runs ended, such as "done lost done".
func Outcomes(it view.ItemDetail) string {
	var all []string
	for _, run := range it.Runs {
		all = append(all, run.Outcome)
	}
	return strings.Join(all, " ")
}

// Approve waits for an issue's draft and approves it.
func (d *Daemon) Approve(number int) {
	d.T.Helper()
	d.Run("approve", strconv.FormatInt(d.Await(number, work.AwaitingApproval).Approvals[0].ID, 10))
}

// Notices lists the open notices with a code.
func (d *Daemon) Notices(code string) []view.Notice {
	d.T.Helper()
	return slices.DeleteFunc(Get[view.Notices](d, "/notices").Notices, func(n view.Notice) bool { return n.Code != code })
}

// AwaitNotice waits for an open notice with a code.
func (d *Daemon) AwaitNotice(code string) view.Notice {
	d.T.Helper()
	var notices []view.Notice
	testkit.Eventually(d.T, "the notice "+code, func() bool {
		notices = d.Notices(code)
		return len(notices) > 0
	})
	return notices[0]
}

// AwaitNoNotice waits until no notice with a code is open.
func (d *Daemon) AwaitNoNotice(code string) {
	d.T.Helper()
	testkit.Eventually(d.T, "the notice "+code+" to clear", func() bool { return len(d.Notices(code)) == 0 })
}
