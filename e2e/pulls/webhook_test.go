package pulls_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

// deliver sends a webhook that describes the pull request as GitHub has it.
func (p pull) deliver(event, action string) {
	d := p.d
	d.T.Helper()
	url := fmt.Sprintf("%s/repos/%s/pulls/%d", d.GitHub.APIURL(), rig.RepoName, p.Number)
	request := rig.Must(http.NewRequestWithContext(d.T.Context(), http.MethodGet, url, nil))
	request.Header.Set("Authorization", "Bearer "+d.Maintainer.Token)
	_, described := rig.Send(request)
	payload := fmt.Sprintf(`{"action": %q, "pull_request": %s, "repository": {"id": %d}}`, action, described, d.Repo.ID)
	if status, answer := d.Deliver(d.Env["FACTORY_WEBHOOK_SECRET"], event, payload); status != http.StatusAccepted {
		d.T.Fatalf("%s was answered with %d: %s", event, status, answer)
	}
}

// The listings show nothing, so a delivery is the only news.
func TestWebhooksWakeTheWorkOnPullRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	w.Env["FACTORY_WEBHOOK_SECRET"], w.Config.Review.Auto = rand.Text(), false
	d := w.ServeSkewed(rig.Ahead)
	own := ownPulls(d, "Greet")[0]
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteListIssues {
			return &github.Fault{Status: http.StatusOK, Body: "[]"}
		}
		return nil
	})

	fork := w.Repo.Fork(w.Outsider)
	fork.Commit(w.Outsider, "idea", "Add an idea", github.Files{"idea.txt": "x\n"})
	forked := pull{w.Repo.OpenPull(w.Outsider, github.PullOptions{Title: "An idea", Head: "idea", From: fork}), d}
	askForReview := func(cycle int) {
		w.GitHub.Advance(2 * time.Second) // the label is later than what it vouches for
		forked.Label(w.Maintainer, w.Config.ReviewLabel)
		forked.deliver("pull_request", "labeled")
		forked.await(work.PRReview, cycle, work.Reviewed)
		forked.awaitRow("reviewed_sha = '" + forked.head() + "'")
	}
	askForReview(1)

	own.awaitRest()
	own.Review(w.Maintainer, github.ChangesRequested, "Please explain it.")
	own.deliver("pull_request_review", "submitted")
	own.await(work.PRFix, 1, work.RereviewRequested)

	forked.awaitRest()
	fork.Commit(w.Outsider, "idea", "Add more", github.Files{"more.txt": "x\n"})
	forked.deliver("pull_request", "synchronize")
	forked.age("6 minutes")
	forked.awaitRow("standing LIKE '%need a new label%'")
	rig.Equal(t, "reviews of the fork without a new label", len(d.Items(work.PRReview, forked.Number)), 1)
	askForReview(2)

	own.awaitRest()
	own.Review(w.Maintainer, github.Commented, "", github.LineComment{Path: greetNotes, Line: 1, Body: "Why this?"})
	own.deliver("pull_request_review_comment", "created")
	own.await(work.PRFix, 2, work.RereviewRequested)
	rig.Equal(t, "comments in the thread", len(own.Threads()[0].Comments), 2)
	rig.Equal(t, "follow-ups", own.causes(), "feedback feedback")

	forked.awaitRest()
	forked.Close(w.Maintainer)
	forked.deliver("pull_request", "closed")
	forked.awaitRow("state = 'closed'")
}
