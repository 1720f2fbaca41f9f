package github

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestNew(t *testing.T) {
	t.Parallel()
	for address, want := range map[string][2]string{
		"":                     {"https://api.github.com/", "https://api.github.com/graphql"},
		"https://GitHub.com/":  {"https://api.github.com/", "https://api.github.com/graphql"},
		"https://acme.ghe.com": {"https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql"},
		"https://git.example/": {"https://git.example/api/v3/", "https://git.example/api/graphql"},
	} {
		hub := must(New(Options{URL: address}))(t)
		equal(t, address, [2]string{hub.api.String(), hub.graphqlURL}, want)
	}
	for _, opts := range []Options{
		{URL: "github.com"}, {URL: "https://me:hidden@git.example"}, {AppID: 1}, {AppID: 1, AppKey: secret.New("hidden")},
	} {
		if _, err := New(opts); err == nil || strings.Contains(err.Error(), "hidden") {
			t.Errorf("New(%+v) gave %v", opts, err)
		}
	}
}

func TestLookup(t *testing.T) {
	w := newWorld(t)
	repo := w.AddRepo("acme/vault", sim.RepoOptions{DefaultBranch: "trunk", Private: true})
	repo.Rename("acme/safe")
	equal(t, "repository", must(w.hub.Lookup(t.Context(), "acme/vault"))(t), Repository{
		ID: repo.ID, FullName: "acme/safe", OwnerID: w.Org("acme").ID,
		DefaultBranch: "trunk", HasIssues: true, Private: true, CanPush: true,
	})
	for _, name := range []string{"acme/none", "acme", "acme/..", ""} {
		wantIs(t, errorOf(w.hub.Lookup(t.Context(), name)), ErrNotFound)
	}
}

func TestAReRegisteredNameIsNeverTrusted(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	issue := w.repo.OpenIssue(w.maintainer, "Ours", "", "factory")
	issue.Retitle(w.maintainer, "Still ours")
	pull := w.openPull()
	w.Org("newco").Grant(w.account, sim.Write)
	w.repo.Rename("newco/store")
	squatter := w.AddRepo("acme/shop", sim.RepoOptions{})
	decoy := squatter.OpenIssue(w.maintainer, "Theirs", "", "factory")

	equal(t, "edits", len(must(w.client.Edits(ctx, issue.Number))(t)), 1)
	equal(t, "title", must(w.client.Issue(ctx, issue.Number))(t).Title, "Still ours")
	equal(t, "remote", must(w.client.Remote(ctx))(t).URL, w.URL+"/newco/store.git")
	found, _, err := w.client.PullByHead(ctx, "topic")
	noError(t, err)
	equal(t, "pull request", found.Number, pull.Number)
	noError(t, w.client.RemoveLabel(ctx, issue.Number, "factory"))
	must(w.client.CreateComment(ctx, issue.Number, "Hello"))(t)
	equal(t, "our labels and comments", []int{len(issue.State().Labels), len(issue.Comments())}, []int{0, 1})
	equal(t, "their labels and comments", []int{len(decoy.State().Labels), len(decoy.Comments())}, []int{1, 0})

	w.repo.Delete()
	squatter.Rename("newco/store")
	wantIs(t, errorOf(w.client.Edits(ctx, issue.Number)), ErrNotFound)
	wantIs(t, errorOf(w.client.Remote(ctx)), ErrNotFound)
	wantType[*InvalidError](t, errorOf(w.hub.Repo(0, "newco/store").Issue(ctx, decoy.Number)))
}

func TestRepositoriesOfAnOwner(t *testing.T) {
	w := newWorld(t)
	for n := range pageSize {
		w.AddRepo(fmt.Sprint("acme/part-", n), sim.RepoOptions{})
	}
	w.AddRepo("machine/notes", sim.RepoOptions{Private: true})
	w.AddRepo("maintainer/blog", sim.RepoOptions{}).Grant(w.account, sim.Write)
	list := func(login string) []Repository {
		return must(w.hub.Repositories(t.Context(), must(w.hub.Owner(t.Context(), login))(t)))(t)
	}
	name := func(r Repository) string { return r.FullName }
	equal(t, "owner", must(w.hub.Owner(t.Context(), "ACME"))(t), Owner{ID: w.Org("acme").ID, Login: "acme", Organization: true})
	equal(t, "an organisation's", len(list("acme")), pageSize+1)
	equal(t, "our own", convert(list("machine"), name), []string{"machine/notes"})
	equal(t, "another user's", convert(list("maintainer"), name), []string{"maintainer/blog"})
}

func TestSelfIsAskedOnceForEachCredential(t *testing.T) {
	w := newWorld(t)
	w.connect(t, Options{
		Token:  secret.New(w.account.Token),
		Owners: map[string]OwnerTokens{"ACME": {Token: secret.New(w.maintainer.Token)}},
	})
	for range 2 {
		self := must(w.hub.Self(t.Context()))(t)
		equal(t, "default", self.User, User{ID: w.account.ID, Login: "machine"})
		equal(t, "address", self.Email, fmt.Sprintf("%d+machine@users.noreply.127.0.0.1", w.account.ID))
		equal(t, "the owner's", must(w.client.Self(t.Context()))(t).Login, "maintainer")
	}
	equal(t, "requests", len(w.Requests()), 2)
}

func TestPermission(t *testing.T) {
	w := newWorld(t)
	w.repo.Grant(w.AddUser("triager"), sim.Triage)
	w.AddUser("outsider")
	for login, want := range map[string]Permission{
		"maintainer": {Read: true, Write: true}, "triager": {Read: true}, "outsider": {Read: true},
		w.AddBot("helper").Login: {}, "unknown": {}, "": {},
	} {
		got := must(w.client.Permission(t.Context(), login))(t)
		equal(t, login+" has an account", got.AccountID != 0, login != "unknown" && login != "")
		got.AccountID = 0
		equal(t, login, got, want)
	}
	w.repo.Delete()
	wantIs(t, errorOf(w.client.Permission(t.Context(), "maintainer")), ErrNotFound)
}

func TestApp(t *testing.T) {
	w := newWorld(t)
	ctx := t.Context()
	var masker secret.Masker
	app := w.connectAsApp(t, &masker)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "")

	equal(t, "self", must(w.hub.Self(ctx))(t).User, User{ID: app.Bot.ID, Login: "builder[bot]", Bot: true})
	acme := must(w.hub.Owner(ctx, "acme"))(t)
	equal(t, "can push", must(w.hub.Repositories(ctx, acme))(t)[0].CanPush, true)
	wantIs(t, errorOf(w.hub.Recent(ctx, acme, Cursor{})), ErrNotForApps)

	personal := w.clientOf(w.AddRepo("maintainer/blog", sim.RepoOptions{}))
	wantIs(t, errorOf(personal.Info(ctx)), ErrNoToken)
	app.Install("maintainer")
	must(personal.Info(ctx))(t)

	token := func() string { return must(w.client.Remote(ctx))(t).Token.Reveal() }
	first := token()
	equal(t, "token kept", token(), first)
	app.ExpireTokens()
	must(w.client.CreateComment(ctx, issue.Number, "Hello"))(t)
	equal(t, "comments", len(issue.Comments()), 1)
	second := token()
	w.hub.now = func() time.Time { return time.Now().Add(time.Hour - minTokenLife/2) }
	if third := token(); first == second || second == third || !masker.Contains(first) || !masker.Contains(third) {
		t.Error("a refused token and an old one should each be replaced by a new one that is masked")
	}
}

func TestAppMintsOnceForConcurrentCalls(t *testing.T) {
	w := newWorld(t)
	w.connectAsApp(t, nil)
	const mint = "POST /app/installations/{installation_id}/access_tokens"
	w.Once(mint, sim.Fault{Status: 502})
	err := errorOf(w.client.CreateComment(t.Context(), 1, "Hello"))
	equal(t, "an unsent write is in doubt", wantAs[*UnavailableError](t, err).OutcomeUnknown, false)

	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { equal(t, "error", errorOf(w.client.Info(t.Context())), nil) })
	}
	group.Wait()
	equal(t, "mints", len(w.Requests(mint)), 2)
}
