package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestBrokenAnswersAreUnavailable(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"server error":  {Status: 500},
		"proxy page":    {Status: 502, Body: "<html>Bad gateway</html>"},
		"dropped":       {Drop: true},
		"blank":         {Status: 200, Body: " "},
		"hollow":        {Status: 200, Body: "{}"},
		"no content":    {Status: 204},
		"null":          {Status: 200, Body: "null"},
		"cut short":     {Status: 200, Body: `[{"id": 1}, {"id`},
		"sign-in page":  {Status: 200, Body: "<html>Sign in</html>"},
		"wrong shape":   {Status: 200, Body: `[[]]`},
		"sent to login": {Status: 302, Header: header("Location", "/login")},
		"stray 304":     {Status: 304},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			issue := w.repo.OpenIssue(w.maintainer, "Title", "")
			w.Intercept(func(sim.Request) *sim.Fault { return &fault })
			for _, err := range []error{
				errorOf(w.client.Comments(t.Context(), issue.Number, time.Time{})),
				errorOf(w.client.Recent(t.Context(), Cursor{})),
				errorOf(w.client.Edits(t.Context(), issue.Number)),
				errorOf(w.client.Issue(t.Context(), issue.Number)),
				errorOf(w.client.Pull(t.Context(), issue.Number)),
				errorOf(w.client.Permission(t.Context(), "maintainer")),
				errorOf(w.client.Checks(t.Context(), "abc123")),
				errorOf(w.client.Info(t.Context())),
				errorOf(w.client.Self(t.Context())),
				errorOf(w.hub.Lookup(t.Context(), "acme/shop")),
				errorOf(w.hub.Sweep(t.Context(), []*Client{w.client}, []string{"factory"})),
			} {
				equal(t, "outcome of a read unknown", wantAs[*UnavailableError](t, err).OutcomeUnknown, false)
			}
			err := errorOf(w.client.CreateComment(t.Context(), issue.Number, "Hello"))
			equal(t, "outcome of a write unknown", wantAs[*UnavailableError](t, err).OutcomeUnknown, true)
			equal(t, "writes sent", len(w.Writes()), 1)
		})
	}
}

func TestRequestsHaveADeadline(t *testing.T) {
	w := newWorld(t)
	w.hub.timeout = 20 * time.Millisecond
	w.Intercept(func(sim.Request) *sim.Fault { return &sim.Fault{Hang: true} })
	equal(t, "timeout", wantAs[*UnavailableError](t, errorOf(w.client.Info(t.Context()))).Timeout, true)
}

func TestSigningInHasADeadline(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(server.Close)
	hub := must(New(Options{URL: server.URL}))(t)
	hub.timeout = 20 * time.Millisecond
	wantIs(t, errorOf(hub.SignedInUser(t.Context(), OAuthApp{}, "code", "verifier")), context.DeadlineExceeded)
}

func TestCancellingIsNoOutageButLeavesAWriteInDoubt(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.Once(sim.RouteCreateComment, sim.Fault{After: cancel, Apply: true, Hang: true})
	err := errorOf(w.client.CreateComment(ctx, issue.Number, "Hello"))
	wantIs(t, err, context.Canceled)
	equal(t, "outcome unknown", wantAs[*UnavailableError](t, err).OutcomeUnknown, true)

	err = errorOf(w.client.Issue(ctx, issue.Number))
	wantIs(t, err, context.Canceled)
	equal(t, "a cancelled read is an outage", is[*UnavailableError](err), false)
}

func TestAnswersAreCapped(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "[]"+strings.Repeat(" ", maxAnswer))
	}))
	defer server.Close()
	hub := must(New(Options{URL: server.URL, Token: secret.New("made-up")}))(t)
	wantType[*UnavailableError](t, errorOf(hub.Repo(1, "acme/shop").Labels(t.Context())))
}

func TestRefusals(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")
	wantIs(t, errorOf(w.client.Issue(ctx, 99)), ErrNotFound)
	wantIs(t, errorOf(w.client.Edits(ctx, 99)), ErrNotFound)

	w.Once(sim.RouteCreateComment, sim.Fault{
		Status: 422,
		Body:   `{"message": "Invalid", "errors": ["plain", {"message": "told"}, {"field": "head", "code": "invalid"}]}`,
	})
	invalid := wantAs[*InvalidError](t, errorOf(w.client.CreateComment(ctx, issue.Number, "Hello")))
	equal(t, "messages", invalid.Messages, []string{"Invalid", "plain", "told", "head invalid"})

	w.repo.SetArchived(true)
	wantIs(t, errorOf(w.client.CreateComment(ctx, issue.Number, "Hello")), ErrArchived)
	w.repo.SetArchived(false)

	token := w.account.NewToken(sim.TokenOptions{ReadOnly: true})
	w.connect(t, Options{Token: secret.New(token)})
	err := errorOf(w.client.CreateComment(ctx, issue.Number, "Hello"))
	if forbidden := wantAs[*ForbiddenError](t, err); !strings.Contains(forbidden.Error(), "issues=write") {
		t.Errorf("the error names no permission: %v", err)
	}

	issue.Delete()
	wantIs(t, errorOf(w.client.Issue(ctx, issue.Number)), ErrGone)
	w.RevokeToken(token)
	wantIs(t, errorOf(w.client.Info(ctx)), ErrTokenRefused)
	w.connect(t, Options{})
	wantIs(t, errorOf(w.client.Info(ctx)), ErrNoToken)
}

func TestErrorsHoldNoToken(t *testing.T) {
	w := newWorld(t)
	token := w.account.Token
	for _, status := range []int{200, 401, 403, 410, 422, 500} {
		body := fmt.Sprintf(`{"message": %[1]q, "errors": [{"message": %[1]q}]}`, token)
		w.Once(sim.RouteGraphQL, sim.Fault{Status: status, Body: body})
		err := errorOf(w.client.Edits(t.Context(), 1))
		if err == nil || strings.Contains(err.Error(), token) || !strings.Contains(err.Error(), secret.Mask) {
			t.Errorf("status %d gave %v", status, err)
		}
	}
}

func TestATransferredIssueIsGoneAndIsNotFollowed(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "", "factory")
	issue.Transfer(w.maintainer, w.AddRepo("acme/other", sim.RepoOptions{}))
	wantIs(t, w.client.RemoveLabel(t.Context(), issue.Number, "factory"), ErrGone)
	wantIs(t, errorOf(w.client.Issue(t.Context(), issue.Number)), ErrGone)
	equal(t, "requests", len(w.Requests()), 2)
}

func TestARedirectNeverTakesTheTokenToAnotherHost(t *testing.T) {
	w := newWorld(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("followed") }))
	defer other.Close()
	w.failNth(1, sim.Fault{Status: 301, Header: header("Location", other.URL)})
	wantType[*UnavailableError](t, errorOf(w.hub.Lookup(t.Context(), "acme/shop")))
}

func TestReadsAreRevalidated(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "first")
	first := must(w.client.Issue(t.Context(), issue.Number))(t)
	equal(t, "cached issue", must(w.client.Issue(t.Context(), issue.Number))(t), first)
	equal(t, "status", w.lastRequest().Status, http.StatusNotModified)
	issue.Edit(w.maintainer, "second")
	equal(t, "body", must(w.client.Issue(t.Context(), issue.Number))(t).Body, "second")
}

func TestTheCacheKeepsToItsBudgetAndTellsTokensApart(t *testing.T) {
	t.Parallel()
	c := newCache(16 << 10)
	key := func(token string, n int) digest { return cacheKey(secret.New(token), &url.URL{Path: fmt.Sprint(n)}) }
	for n := range 100 {
		c.put(key("a", n/2), cachedAnswer{etag: "tag", body: make([]byte, 1024-entryOverhead-len("tag"))})
	}
	c.put(key("a", 50), cachedAnswer{etag: "tag", body: make([]byte, 4<<10)})
	equal(t, "size", c.size, 16<<10)
	equal(t, "count", c.answers.Len(), 16)
	equal(t, "newest", c.get(key("a", 49)).etag, "tag")
	equal(t, "oversized", c.get(key("a", 50)).etag, "")
	equal(t, "another token's", c.get(key("b", 49)).etag, "")
}
