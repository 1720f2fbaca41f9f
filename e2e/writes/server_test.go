package writes_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestAReplyThatCannotBeDecodedIsOneRepositorysFault(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	odd := w.GitHub.AddRepo("acme/odd", github.RepoOptions{})
	w.Config.Repos, w.Config.Owners = nil, []config.Owner{{Name: "acme"}}
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteListIssues && strings.Contains(r.Path, fmt.Sprintf("/repositories/%d/", odd.ID)) {
			return &github.Fault{Status: http.StatusOK, Body: `[{"number": 1, "labels": "none"}]`}
		}
		return nil
	})
	d := w.Serve()
	rig.Contains(t, "the notice", d.AwaitNotice("repository_unreachable").Message, "acme/odd", "cannot decode", "labels")
	d.Await(w.Label("Greet", "").Number, work.AwaitingApproval)
	rig.Equal(t, "notices of an outage", len(d.Notices("github_down")), 0)
}

func TestAFieldThatAnOlderServerLacksIsANamedStop(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	w.CarryPulls()
	w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteGraphQL && strings.Contains(r.Body, "fullDatabaseId") {
			return new(github.UndefinedField("PullRequestReviewComment", "fullDatabaseId"))
		}
		return nil
	})
	pull := personsPull(w)
	pull.Label(w.Maintainer, w.Config.FixLabel)
	it := w.Serve().AwaitCycle(work.PRFix, pull.Number, 1, work.NeedsHuman)
	rig.Equal(t, "reason", it.Reason, "github_unsupported")
	rig.Contains(t, "the cause", it.ReasonMessage, "fullDatabaseId")
}

func TestARetiredAPIVersionCancelsNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d, issue := w.Serve(), w.Label("Greet", "")
	d.Await(issue.Number, work.AwaitingApproval)
	var retired atomic.Bool
	restore := w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if r.Route == github.RouteCreateComment || retired.Load() && strings.HasPrefix(r.Path, "/api/v3/") {
			retired.Store(true)
			return &github.Fault{Status: http.StatusGone}
		}
		return nil
	})
	d.Approve(issue.Number)
	rig.Contains(t, "the notice", d.AwaitNotice("github_api_retired").Message, "retired")
	restore()
	d.Await(issue.Number, work.PROpen)
	d.AwaitNoNotice("github_api_retired")
	rig.Equal(t, "notices about the repository", len(d.Notices("repository_unreachable")), 0)
}

func TestAScreenshotInAPrivateRepositoryReachesTheAgent(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Private: true}, Script: rig.Implementing(nil)})
	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{FineGrained: true})
	picture := []byte("\x89PNG\r\n\x1a\nmade up")
	issue := w.Label("It looks wrong", "![]("+w.Repo.Attach(picture)+")")
	w.Serve().Await(issue.Number, work.AwaitingApproval)
	sum := sha256.Sum256(picture)
	rig.Contains(t, "the prompt", w.Model.Conversations(model.Requirements)[0].Prompt, fmt.Sprintf("%x.png", sum[:6]))
}
