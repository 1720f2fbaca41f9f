package github

import (
	"net/http"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestEachRefusalOfAWriteHasItsOwnError(t *testing.T) {
	w := newWorld(t)
	ctx, pull := t.Context(), w.openPull()
	review := NewReview{CommitSHA: pull.State().HeadSHA, Body: "Fine"}

	quiet := w.clientOf(w.AddRepo("acme/quiet", sim.RepoOptions{NoIssues: true}))
	wantIs(t, errorOf(quiet.CreateIssue(ctx, NewIssue{Title: "Title"})), ErrIssuesOff)
	wantIs(t, errorOf(w.client.CreatePull(ctx, NewPull{Title: "Title", Head: "topic", Base: "absent"})), ErrNoBase)
	wantIs(t, errorOf(w.client.CreatePull(ctx, NewPull{Title: "Title", Head: "absent", Base: "main"})), ErrNoHead)

	w.Once(sim.RouteCreateComment, sim.Fault{
		Status: http.StatusForbidden, Body: `{"message": "Commenting is disabled on issues with more than 2500 comments"}`,
	})
	wantIs(t, errorOf(w.client.CreateComment(ctx, pull.Number, "Hello")), ErrLocked)

	pull.Review(w.account, "PENDING", "Not yet")
	wantIs(t, errorOf(w.client.CreateReview(ctx, pull.Number, review)), ErrReviewPending)

	w.repo.ForcePush(w.maintainer, "topic", w.repo.Commit(w.maintainer, "rewritten", "Add", sim.Files{"list.txt": "one\n"}))
	wantIs(t, errorOf(w.client.CreateReview(ctx, pull.Number, review)), ErrCommitGone)

	pull.SetLocked(true)
	w.connectAsApp(t, nil)
	wantIs(t, errorOf(w.client.CreateComment(ctx, pull.Number, "Hello")), ErrLocked)
	wantIs(t, errorOf(w.client.CreateReview(ctx, pull.Number, review)), ErrLocked)
}

func TestTeamHasAccess(t *testing.T) {
	w := newWorld(t)
	w.Org("acme").AddTeam("core", w.repo)
	w.Org("acme").AddTeam("sales")
	for team, want := range map[string]bool{"acme/core": true, "acme/sales": false, "acme/absent": false, "acme/..": false} {
		equal(t, team, must(w.client.TeamHasAccess(t.Context(), team))(t), want)
	}
	w.connect(t, Options{Token: secret.New(w.account.NewToken(sim.TokenOptions{NoMembers: true}))})
	equal(t, "permission", wantAs[*ForbiddenError](t, errorOf(w.client.TeamHasAccess(t.Context(), "acme/core"))).Permissions, "members=read")
}
