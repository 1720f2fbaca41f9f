package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestRightsFollowTheAccountAndOneRepositorysFaultStaysItsOwn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Repo: github.RepoOptions{Private: true}})
	site := w.GitHub.AddRepo("acme/site", github.RepoOptions{})
	reader, writer := w.GitHub.AddUser("reader"), w.GitHub.AddUser("writer")
	w.Repo.Grant(reader, github.Read)
	w.Repo.Grant(writer, github.Write)
	app := w.GitHub.AddOAuthApp()
	w.Config.Repos = append(w.Config.Repos, "acme/site")
	w.Config.Console.OAuthClientID, w.Env["FACTORY_OAUTH_CLIENT_SECRET"] = app.ClientID, app.ClientSecret
	d := w.Serve()
	request := d.AwaitDraft(w.Label("Plan for the app", "").Number, 1).Approvals[0]

	mend := w.GitHub.Intercept(func(r github.Request) *github.Fault {
		if strings.Contains(r.Path, fmt.Sprintf("/%d/collaborators/", site.ID)) {
			return &github.Fault{Status: http.StatusBadGateway}
		}
		return nil
	})
	app.Consent(reader)
	me := stranger(t, strings.Replace(d.API.URL, "127.0.0.1", "localhost", 1))
	me.get("/signin/github").is(http.StatusOK, "Plan for the app", "1 of the repositories").lacks("acme/site")
	mend()

	reader.Rename("reader-2")
	writer.Rename("reader")
	me.base = w.Serve().API.URL // an instance that has not asked GitHub yet
	cookies := me.client.Jar.Cookies(me.request(http.MethodGet, "/", nil).URL)
	decision := me.request(http.MethodPost, approvalPath(request), approve(request))
	decision.AddCookie(&http.Cookie{Name: "factory_session_" + decision.URL.Port(), Value: cookies[0].Value})
	me.send(decision).is(http.StatusUnauthorized, "Sign in with GitHub")
	rig.Equal(t, "the request", statusOf(d, request), work.RequestPending)
	rig.Equal(t, "sessions", w.Count("console_keys WHERE kind = 'session'"), 0)
	me.get("/signin/github?next="+approvalPath(request)).is(http.StatusOK, "reader-2", "takes write access")
}

func TestSigningOutWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.NewServer(t)
	me := operator(rig.New(t, rig.Options{DatabaseURL: server.URL()}).Serve())
	server.Stop()
	defer server.Start()
	me.post("/signout", nil).is(http.StatusOK, "This browser is signed out")
	rig.Equal(t, "cookies", len(me.client.Jar.Cookies(me.request(http.MethodGet, "/", nil).URL)), 0)
}
