package github

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v88/github"

	"github.com/atelier-works/factory/internal/secret"
)

// ErrBadSignature means that a delivery was not signed with the webhook's secret.
var ErrBadSignature = errors.New("X-Hub-Signature-256 does not match; give the webhook the secret in FACTORY_WEBHOOK_SECRET")

// Delivery is what a webhook says of an issue or a pull request. The zero Delivery is about neither.
type Delivery struct {
	Entry
	// Gone means that the issue was deleted or transferred.
	Gone bool
}

var issueEvents = []string{
	"issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment", "pull_request_review_thread",
}

// ReadDelivery checks a delivery's signature, and only then parses it.
func ReadDelivery(header http.Header, body []byte, key secret.Value) (Delivery, error) {
	mac := hmac.New(sha256.New, []byte(key.Reveal()))
	mac.Write(body)
	if key.IsZero() || !hmac.Equal([]byte(header.Get("X-Hub-Signature-256")), []byte("sha256="+hex.EncodeToString(mac.Sum(nil)))) {
		return Delivery{}, ErrBadSignature
	}
	event := header.Get("X-Github-Event")
	if !slices.Contains(issueEvents, event) {
		return Delivery{}, nil
	}
	if strings.HasPrefix(header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(body)) // what cannot be parsed is missed below
		body = []byte(form.Get("payload"))
	}
	var payload struct {
		Action     string             `json:"action"`
		Issue      *issueRow          `json:"issue"`
		Pull       *issueRow          `json:"pull_request"`
		Repository struct{ ID int64 } `json:"repository"`
	}
	if err := json.Unmarshal(body, &payload); err != nil {
		return Delivery{}, fmt.Errorf("read the %s payload: %w", event, err)
	}
	subject := cmp.Or(payload.Issue, payload.Pull)
	if subject == nil || subject.Number <= 0 || subject.Number > math.MaxInt32 || subject.State == "" || subject.UpdatedAt.IsZero() {
		return Delivery{}, fmt.Errorf("the %s payload describes no issue or pull request", event)
	}
	entry := subject.entry()
	entry.RepoID, entry.Pull = payload.Repository.ID, entry.Pull || payload.Issue == nil
	entry.Uncommented = entry.Uncommented && event != "issue_comment" // its count may be from before the comment
	return Delivery{Entry: entry, Gone: event == "issues" && (payload.Action == "deleted" || payload.Action == "transferred")}, nil
}

// Hook is one of a repository's own webhooks.
type Hook struct {
	URL    string
	Active bool
	Events []string
}

// Hooks lists a repository's webhooks, which takes an administrator. Those of its organisation or of an App are not among them.
func (c *Client) Hooks(ctx context.Context) ([]Hook, error) {
	rest := c.rest()
	all, err := allPages(func(page gh.ListOptions) ([]*gh.Hook, *gh.Response, error) {
		return rest.Repositories.ListHooks(ctx, c.owner, c.name, &page)
	})
	return convert(all, func(hook *gh.Hook) Hook {
		return Hook{URL: hook.GetConfig().GetURL(), Active: hook.GetActive(), Events: hook.Events}
	}), readError("list the webhooks of "+c.FullName(), err)
}

// Lacks lists the events that factory takes and the hook does not send.
func (h Hook) Lacks() []string {
	return slices.DeleteFunc(slices.Clone(issueEvents), func(event string) bool {
		return slices.Contains(h.Events, event) || slices.Contains(h.Events, "*")
	})
}
