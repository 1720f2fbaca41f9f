package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// ref is an issue or a pull request, as a person names it.
type ref struct {
	repo   string
	number int
}

func (r ref) String() string { return fmt.Sprintf("%s#%d", r.repo, r.number) }

func (r ref) query() url.Values {
	return url.Values{"repo": {r.repo}, "number": {strconv.Itoa(r.number)}}
}

func parseRef(text string) (ref, error) {
	match := regexp.MustCompile(`^(?:.*/)?([\w.-]+/[\w.-]+)(?:#|/issues/|/pull/)(\d{1,9})(?:[/?#].*)?$`).FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return ref{}, usage(fmt.Errorf("id: %q is not an id, owner/name#12 or the URL of an issue or a pull request", text))
	}
	number, err := strconv.Atoi(match[2])
	return ref{repo: match[1], number: number}, err
}

// itemPath is the route of the item with an id, or of the newest item of a ref.
func itemPath(ctx context.Context, c client.Client, text string) (string, error) {
	return pickedPath(ctx, c, text, func(newestFirst []view.Item) int64 { return newestFirst[0].ID })
}

// atWork picks the item that is at work, which for an issue may be on its pull request, or else the newest.
func atWork(newestFirst []view.Item) int64 {
	for _, it := range newestFirst {
		if it.Status.Active() {
			return it.ID
		}
	}
	return cmp.Or(newestFirst[0].Standing.ItemID, newestFirst[0].ID)
}

// pickedPath is the route of the item with an id, or of the one that is picked among a ref's.
func pickedPath(ctx context.Context, c client.Client, text string, pick func([]view.Item) int64) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return "/items/" + text, nil
	}
	r, err := parseRef(text)
	if err != nil {
		return "", err
	}
	list, err := client.Get[view.Items](ctx, c, "/items", r.query())
	if err != nil {
		return "", err
	}
	if len(list.Items) == 0 {
		return "", fmt.Errorf("%s has no item. With dependency_updates on, a bot's update gets one when its turn comes. "+
			"Anything else needs a label; `factory notices` says why one was not claimed", r)
	}
	return fmt.Sprintf("/items/%d", pick(list.Items)), nil
}

// approvalPath is the route of the approval with an id, or of the one that a ref waits for.
func approvalPath(ctx context.Context, c client.Client, text string) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err == nil {
		return "/approvals/" + text, nil
	}
	r, err := parseRef(text)
	if err != nil {
		return "", err
	}
	list, err := client.Get[view.Approvals](ctx, c, "/approvals", r.query())
	if err != nil {
		return "", err
	}
	var pending []int64
	for _, approval := range list.Approvals {
		if approval.Status == work.RequestPending {
			pending = append(pending, approval.ID)
		}
	}
	switch {
	case len(pending) > 1:
		return "", usage(fmt.Errorf("%s waits for the approvals %d; give the id of one", r, pending))
	case len(pending) == 1:
		return fmt.Sprintf("/approvals/%d", pending[0]), nil
	case len(list.Approvals) == 0:
		return "", fmt.Errorf("%s waits for no approval; see `factory show %[1]s`", r)
	}
	// Repeating a decision is harmless, and the daemon explains any other.
	return fmt.Sprintf("/approvals/%d", list.Approvals[0].ID), nil
}

// listedPath is the route of something that has only an id, which the command of the same name lists.
func listedPath(list, text string) (string, error) {
	if _, err := strconv.ParseInt(text, 10, 64); err != nil {
		return "", usage(fmt.Errorf("id: %q is not an id; `factory %s` lists them", text, list))
	}
	return "/" + list + "/" + text, nil
}
