package scale_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

// payload describes an open issue with the trigger label.
func payload(action string, repo *github.Repo, issue *github.Issue) string {
	return fmt.Sprintf(`{"action":%q,"issue":{"number":%d,"state":"open","labels":[{"name":"factory"}],"updated_at":%q},"repository":{"id":%d}}`,
		action, issue.Number, time.Now().Format(time.RFC3339), repo.ID)
}

func TestWebhooks(t *testing.T) {
	t.Parallel()
	w, key := rig.New(t, rig.Options{}), rand.Text()
	w.Config.Schedules = config.Schedules{PollIssues: never}
	issue, unserved := label(w, w.Repo), addRepos(w, "acme", 1)[0]
	labelled := payload("labeled", w.Repo, issue)
	expect := func(what string, want int, part string) func(int, string) {
		return func(status int, answer string) {
			t.Helper()
			rig.Equal(t, what, status, want)
			rig.Contains(t, what, answer, part)
		}
	}
	nominations := func() int { return w.Count("nominations") }

	d := serveHeld(w)
	expect("without a secret", http.StatusNotFound, "FACTORY_WEBHOOK_SECRET")(d.Deliver("", "issues", labelled))
	d.Kill()
	w.Env["FACTORY_WEBHOOK_SECRET"] = key
	d.Start()
	d.Run("schedules", "freeze", "poll_issues", "--for", "1h", "--reason", "A release")
	expect("another secret", http.StatusUnauthorized, "does not match")(d.Deliver("other", "issues", labelled))
	expect("a large body", http.StatusRequestEntityTooLarge, "2 MiB")(d.Deliver(key, "issues", labelled+strings.Repeat(" ", 2<<20)))
	expect("no JSON", http.StatusBadRequest, "payload")(d.Deliver(key, "issues", "{"))
	expect("no issue", http.StatusBadRequest, "describes no issue")(d.Deliver(key, "issues", "{}"))
	expect("a ping", http.StatusOK, "ignored")(d.Deliver(key, "ping", "{}"))
	expect("another repository", http.StatusOK, "does not serve")(d.Deliver(key, "issues", payload("labeled", unserved, label(w, unserved))))
	rig.Equal(t, "nominations from all those", nominations(), 0)

	expect("while frozen", http.StatusAccepted, "stored")(d.Deliver(key, "issues", "payload="+url.QueryEscape(labelled)))
	rig.Equal(t, "nominations when the answer came", nominations(), 1)
	rig.Equal(t, "claims while frozen", w.Count("flow_runs WHERE flow = 'claim'")+w.Count("work_items"), 0)

	d.Run("schedules", "thaw", "poll_issues")
	for _, event := range []string{"issues", "issues", "issue_comment"} {
		expect("a delivery", http.StatusAccepted, "stored")(d.Deliver(key, event, labelled))
		awaitClaim(d, w.Repo, issue)
	}
	rig.Equal(t, "listings", len(w.GitHub.Requests(github.RouteListIssues)), 0)

	lost := label(w, w.Repo)
	d.Run("schedules", "run", "poll_issues")
	awaitClaim(d, w.Repo, lost)
	rig.Equal(t, "items", len(itemsOf(d, w.Repo)), 2)

	expect("a deletion", http.StatusAccepted, "stored")(d.Deliver(key, "issues", payload("deleted", w.Repo, lost)))
	rig.Equal(t, "the reason", awaitStatus(d, w.Repo, lost, work.Cancelled).Reason, "issue_gone")
}
