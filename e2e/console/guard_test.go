package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/work"
)

func TestWhoGetsIn(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	it := d.AwaitDraft(w.Label("A private plan", "").Number, 1)
	request := it.Approvals[0]

	nobody := stranger(t, d.API.URL)
	for _, path := range []string{
		"/", "/items", itemPath(it.ID), itemPath(it.ID) + "/patch", approvalPath(request), approvalPath(request) + "/diagrams/0",
		"/live", "/new", "/reports", "/reports/audits/1", "/system", "/anything",
	} {
		nobody.get(path).is(http.StatusUnauthorized, "factory open").lacks("A private plan", rig.RepoName)
	}
	for _, path := range []string{
		approvalPath(request), approvalPath(request) + "/redraft", itemPath(it.ID) + "/cancel", itemPath(it.ID) + "/retry", "/new",
		"/notices/1/resolve", "/reports/audits", "/system/holds", "/system/holds/1/release", "/system/schedules/backup/run",
	} {
		nobody.post(path, approve(request)).is(http.StatusUnauthorized)
	}
	nobody.get("/static/console.css").is(http.StatusOK)

	// A link survives being fetched, works once and on any instance, and is no session by itself.
	link := signInLink(d)
	code := codeOf(link)
	nobody.get(strings.TrimPrefix(link, d.API.URL)).is(http.StatusOK, "Sign in")
	asCookie := nobody.request(http.MethodGet, "/", nil)
	asCookie.AddCookie(&http.Cookie{Name: "factory_session_" + asCookie.URL.Port(), Value: code.Get("code")})
	nobody.send(asCookie).is(http.StatusUnauthorized)
	me := stranger(t, w.Serve().API.URL)
	inbox := me.post("/signin", code).is(http.StatusOK, "A private plan")
	rig.Contains(t, "the policy", inbox.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	nobody.post("/signin", code).is(http.StatusUnauthorized, "already used")

	session := me.client.Jar.Cookies(rig.Must(url.Parse(me.base)))[0]
	stored := strings.Join(rig.SQL[string](w, "SELECT k::text || encode(hash, 'escape') FROM console_keys k"), "")
	for _, key := range []string{session.Value, code.Get("code")} {
		rig.Equal(t, "a key is stored or logged", strings.Contains(stored+d.Log(), key), false)
	}
	rig.Equal(t, "the log offers a link", strings.Contains(d.Log(), "/signin"), false)

	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "http://elsewhere.test"} {
		forged := me.request(http.MethodPost, approvalPath(request), approve(request))
		forged.Header.Set(header, value)
		me.send(forged).is(http.StatusForbidden, "another site")
	}
	rebound := me.request(http.MethodGet, "/", nil)
	rebound.Host = "elsewhere.test"
	rebound.AddCookie(session)
	me.send(rebound).is(http.StatusMisdirectedRequest, "console.public_url")
	me.post(approvalPath(request), url.Values{"note": {strings.Repeat("x", 1<<20)}}).is(http.StatusRequestEntityTooLarge)
	me.post(approvalPath(request), url.Values{"decision": {"approved"}}).is(http.StatusBadRequest)
	me.post(approvalPath(request), url.Values{"decision": {"expired"}, "digest": {request.Digest}}).is(http.StatusBadRequest)
	me.post(approvalPath(request), url.Values{"decision": {"rejected"}, "digest": {request.Digest}}).is(http.StatusBadRequest, "what is wrong")
	me.post(approvalPath(request), url.Values{"decision": {"approved"}, "digest": {"another"}, "note": {"my careful words"}}).
		is(http.StatusConflict, "not what you read", "my careful words")
	rig.Equal(t, "the request", statusOf(d, request), work.RequestPending)
	for _, path := range []string{"/items/99", "/items/x", "/items/99999999999999999999", "/approvals/-1", approvalPath(request) + "/diagrams/7"} {
		me.get(path).is(http.StatusNotFound)
	}

	me.post("/signout", nil).is(http.StatusOK, "Sign in")
	replayed := me.request(http.MethodGet, "/", nil)
	replayed.AddCookie(session)
	me.send(replayed).is(http.StatusUnauthorized)

	me, code = operator(d), codeOf(signInLink(d))
	rig.SQL[int](w, "UPDATE console_keys SET expires_at = now()")
	me.get("/").is(http.StatusUnauthorized)
	me.post("/signin", code).is(http.StatusUnauthorized, "expired")
}
