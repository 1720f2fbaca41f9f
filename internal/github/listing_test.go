package github

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestRecentIsFreeWhileNothingChanges(t *testing.T) {
	w := newWorld(t)
	issue := w.repo.OpenIssue(w.maintainer, "Title", "", "Factory")
	w.Advance(time.Minute)
	pull := w.openPull()
	first := must(w.client.Recent(t.Context(), Cursor{}))(t)
	equal(t, "entries", numbers(first.Entries), []int{pull.Number, issue.Number})
	equal(t, "kinds", []bool{first.Entries[0].Pull, first.Entries[1].Pull}, []bool{true, false})
	equal(t, "labelled", first.Entries[1].HasLabel("factory"), true)

	equal(t, "idle", must(w.client.Recent(t.Context(), first.Next))(t), Listing{Unchanged: true, Next: first.Next})
	used, _ := w.account.RateUsed()
	equal(t, "quota used", used, 1)
	equal(t, "bytes kept", w.hub.cache.size, 0)

	w.Advance(time.Minute)
	issue.Close(w.maintainer)
	for range 2 { // a cursor that was not advanced gets the news again
		newest := must(w.client.Recent(t.Context(), first.Next))(t).Entries[0]
		equal(t, "newest", newest, Entry{
			RepoID: w.repo.ID, Number: issue.Number, Labels: []string{"Factory"}, Uncommented: true, UpdatedAt: newest.UpdatedAt,
			Author: User{Login: "maintainer"},
		})
	}
}

func TestRecentReadsBackToTheCursor(t *testing.T) {
	w := newWorld(t)
	open := func(count int) {
		for range count {
			w.Advance(time.Second)
			w.repo.OpenIssue(w.maintainer, "Title", "")
		}
	}
	recent := func(seen Cursor) Listing { return must(w.client.Recent(t.Context(), seen))(t) }
	empty := recent(Cursor{}).Next
	open(recentPageSize + 5)
	equal(t, "after an empty listing", len(recent(empty).Entries), recentPageSize+5)
	start := recent(Cursor{})
	equal(t, "without a cursor", len(start.Entries), recentPageSize)
	open(recentPageSize + 5)
	equal(t, "after a burst", len(recent(start.Next).Entries), 2*recentPageSize)

	w.failNth(2, sim.Fault{Status: 502})
	listing, err := w.client.Recent(t.Context(), start.Next)
	wantType[*UnavailableError](t, err)
	equal(t, "partial listing", listing, Listing{})
}

func TestRecentOfAnOwner(t *testing.T) {
	w := newWorld(t)
	notes := w.AddRepo("machine/notes", sim.RepoOptions{})
	for _, repo := range []*sim.Repo{w.repo, notes} {
		repo.OpenIssue(w.maintainer, "Title", "")
	}
	for login, repo := range map[string]*sim.Repo{"acme": w.repo, "machine": notes} {
		owner := must(w.hub.Owner(t.Context(), login))(t)
		listing := must(w.hub.Recent(t.Context(), owner, Cursor{}))(t)
		where := convert(listing.Entries, func(e Entry) int64 { return e.RepoID })
		equal(t, login, where, []int64{repo.ID})
		equal(t, "unchanged", must(w.hub.Recent(t.Context(), owner, listing.Next))(t).Unchanged, true)
	}
}

func TestLabelled(t *testing.T) {
	w := newWorld(t)
	comma := w.repo.OpenIssue(w.maintainer, "Title", "", "this, that")
	w.repo.OpenIssue(w.maintainer, "Title", "", "factory").Close(w.maintainer)
	for range pageSize + 1 {
		w.repo.OpenIssue(w.maintainer, "Title", "", "factory")
	}
	equal(t, "count", len(must(w.client.Labelled(t.Context(), "factory"))(t)), pageSize+1)
	equal(t, "with a comma", numbers(must(w.client.Labelled(t.Context(), "this, that"))(t)), []int{comma.Number})
}

func TestSweep(t *testing.T) {
	w := newWorld(t)
	w.repo.OpenIssue(w.maintainer, "Title", "", "factory", "bug")
	w.repo.OpenIssue(w.maintainer, "Title", "", "bug")
	w.openPull().Label(w.maintainer, "factory:review")
	reader := w.AddUser("reader")
	w.connect(t, Options{
		Token:  secret.New(w.account.Token),
		Owners: map[string]OwnerTokens{"acme": {ReadToken: secret.New(reader.Token)}},
	})
	clients, repos := []*Client{w.client}, map[string]*sim.Repo{}
	for _, name := range []string{"idle", "deleted", "renamed", "busy"} {
		repos[name] = w.AddRepo("acme/"+name, sim.RepoOptions{})
		clients = append(clients, w.clientOf(repos[name]))
	}
	repos["deleted"].Delete()
	repos["renamed"].OpenIssue(w.maintainer, "Title", "")
	repos["renamed"].OpenIssue(w.maintainer, "Title", "", "factory")
	repos["renamed"].Rename("acme/moved")
	w.AddRepo("acme/renamed", sim.RepoOptions{}).OpenIssue(w.maintainer, "Decoy", "", "factory")
	for range 25 {
		repos["busy"].OpenIssue(w.maintainer, "Title", "", "factory", "factory:review")
	}

	for range 2 { // the second knows the new name
		sweep := must(w.hub.Sweep(t.Context(), clients, []string{"factory", "factory:review"}))(t)
		byRepo := map[int64][]Entry{}
		for _, entry := range sweep.Entries {
			byRepo[entry.RepoID] = append(byRepo[entry.RepoID], entry)
		}
		equal(t, "matches", numbers(byRepo[w.repo.ID]), []int{1, 3})
		equal(t, "kept apart", []bool{sweep.Entries[0].HasLabel("factory"), sweep.Entries[1].Pull}, []bool{true, true})
		equal(t, "renamed", numbers(byRepo[repos["renamed"].ID]), []int{2})
		equal(t, "busy", len(byRepo[repos["busy"].ID]), 25)
		equal(t, "failed", len(sweep.Failed), 1)
		wantIs(t, sweep.Failed[repos["deleted"].ID], ErrNotFound)
	}
	queries := convert(w.Requests(sim.RouteGraphQL), func(r sim.Request) string { return r.Login })
	equal(t, "queries", queries, []string{"reader", "reader", "reader", "reader"})
}

func TestSweepReportsATimeout(t *testing.T) {
	w := newWorld(t)
	for _, fault := range []sim.Fault{
		{Status: 502},
		{Status: 200, Body: `{"data": null, "errors": [{"message": "This may be the result of a timeout."}]}`},
		{Status: 200, Body: `{"data": {"r0": null}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED", "path": ["r0"]}]}`},
	} {
		w.Once(sim.RouteGraphQL, fault)
		err := errorOf(w.hub.Sweep(t.Context(), []*Client{w.client}, []string{"factory"}))
		equal(t, "timeout", wantAs[*UnavailableError](t, err).Timeout, true)
	}
}
