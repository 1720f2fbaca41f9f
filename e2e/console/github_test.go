package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func TestSigningInWithGitHub(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Private: true}})
	public := w.GitHub.AddRepo("acme/site", github.RepoOptions{})
	reader, colleague := w.GitHub.AddUser("reader"), w.GitHub.AddUser("colleague")
	w.Repo.Grant(reader, github.Read)
	w.Repo.Grant(colleague, github.Write)
	app := w.GitHub.AddOAuthApp()
	w.Config.Repos = append(w.Config.Repos, "acme/site")
	w.Config.Console.OAuthClientID, w.Env["FACTORY_OAUTH_CLIENT_SECRET"] = app.ClientID, app.ClientSecret
	w.Config.Approval.SelfApproval, w.Config.Implement.Enabled = false, false
	d := w.Serve()
	request := d.AwaitDraft(w.Label("Plan for the app", "").Number, 1).Approvals[0]
	public.OpenIssue(w.Maintainer, "No label", "") // so that the two plans differ in number
	other := d.AwaitDraft(public.OpenIssue(w.Maintainer, "Plan for the site", "", w.Config.TriggerLabel).Number, 1).Approvals[0]
	w.AwaitMessage("Plan for the app", "Sign in with GitHub", approvalPath(request))

	signIn := func(user *github.User, next string) (visitor, page) {
		app.Consent(user)
		v := stranger(t, d.API.URL)
		return v, v.get("/signin/github?next=" + url.QueryEscape(next))
	}
	_, declined := signIn(nil, "/")
	declined.is(http.StatusUnauthorized, "declined")
	_, refused := signIn(w.Outsider, "/") // who can read the public repository, like everyone
	refused.is(http.StatusForbidden, "no repository")

	// A callback that was meant for another browser signs nobody in.
	app.Consent(colleague)
	starter, victim := stranger(t, d.API.URL), stranger(t, d.API.URL)
	for _, v := range []visitor{starter, victim} {
		v.client.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
			if next.URL.Query().Has("code") {
				return http.ErrUseLastResponse
			}
			return nil
		}
	}
	callback := rig.Must(url.Parse(starter.get("/signin/github").header.Get("Location")))
	victim.get("/signin/github")
	victim.get(callback.RequestURI()).is(http.StatusBadRequest, "not started in this browser")

	looker, landed := signIn(reader, approvalPath(request))
	landed.is(http.StatusOK, "Plan for the app", "takes write access").lacks(`name="decision"`)
	for _, path := range []string{"/", "/items", "/items?q=plan", fmt.Sprintf("/items?repo=%d", public.ID), "/new"} {
		looker.get(path).is(http.StatusOK).lacks("Plan for the site", "acme/site")
	}
	for _, path := range []string{
		approvalPath(other), approvalPath(other) + "/diagrams/0", itemPath(other.ItemID), fmt.Sprintf("/live?item=%d&after=0", other.ItemID),
	} {
		looker.get(path).is(http.StatusNotFound).lacks("Plan for the site")
	}
	for _, path := range []string{approvalPath(request), approvalPath(request) + "/redraft", itemPath(request.ItemID) + "/cancel"} {
		looker.post(path, approve(request)).is(http.StatusForbidden, "takes write access")
	}
	looker.post("/new", url.Values{"key": {"k"}, "repo": {rig.RepoName}, "title": {"Mine"}}).is(http.StatusForbidden)

	author, landed := signIn(w.Maintainer, "//"+rig.Must(url.Parse(w.GitHub.URL)).Host+"/elsewhere")
	landed.is(http.StatusOK, "Inbox", "Plan for the app", "Plan for the site")
	author.post(approvalPath(request), approve(request)).is(http.StatusConflict, "someone else has to decide")
	for _, path := range []string{"/system", "/reports"} {
		author.get(path).is(http.StatusForbidden, "for operators")
	}
	author.post("/system/holds", url.Values{"duration": {"1h"}, "reason": {"Mine"}}).is(http.StatusForbidden)
	rig.Equal(t, "the request", statusOf(d, request), work.RequestPending)

	decider, _ := signIn(colleague, "/")
	decider.post(approvalPath(other), approve(other)).is(http.StatusNotFound)
	decider.post(approvalPath(request), approve(request)).is(http.StatusOK)
	rig.Equal(t, "who decided", rig.Get[view.Approval](d, approvalPath(request)).DecidedBy, "colleague")

	const askPermission = "GET /repos/{owner}/{repo}/collaborators/{username}/permission"
	asked := len(w.GitHub.Requests(askPermission))
	decider.get("/items").is(http.StatusOK, "Plan for the app")
	rig.Equal(t, "permissions asked for again", len(w.GitHub.Requests(askPermission))-asked, 0)
}
