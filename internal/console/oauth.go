package console

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/github"
)

const (
	oauthCookie = "oauth"
	oauthLife   = 10 * time.Minute
)

func (c *Console) gitHubSignIn() bool {
	return c.Config().Console.OAuthClientID != "" && !c.OAuthSecret.IsZero()
}

func (c *Console) oauthApp() github.OAuthApp {
	return github.OAuthApp{
		ClientID: c.Config().Console.OAuthClientID, ClientSecret: c.OAuthSecret, Callback: c.baseURL() + "/signin/github/callback",
	}
}

// leaveForGitHub keeps the sign-in's state in a cookie, so that only this browser can finish it.
func (c *Console) leaveForGitHub(v *visit) error {
	if !c.gitHubSignIn() {
		return errNotFound
	}
	// GitHub returns to the base URL, so the cookie has to be set for that host.
	// "moved" ends the redirects behind a proxy that rewrites the host.
	if base, err := url.Parse(c.baseURL()); err == nil && !strings.EqualFold(base.Host, v.Host) && !v.Form.Has("moved") {
		query := url.Values{"next": {v.Form.Get("next")}, "moved": {"1"}}
		http.Redirect(v.out, v.Request, c.baseURL()+"/signin/github?"+query.Encode(), http.StatusSeeOther)
		return nil
	}
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	kept := url.Values{"state": {state}, "verifier": {verifier}, "next": {localPath(v.Form.Get("next"))}}
	c.setCookie(v, oauthCookie, kept.Encode(), oauthLife)
	http.Redirect(v.out, v.Request, c.Hub.SignInURL(c.oauthApp(), state, verifier), http.StatusSeeOther)
	return nil
}

func (c *Console) returnFromGitHub(v *visit) (string, error) {
	kept, _ := url.ParseQuery(v.cookie(oauthCookie)) // a damaged one has no state
	c.setCookie(v, oauthCookie, "", -time.Second)
	state := kept.Get("state")
	if !c.gitHubSignIn() || state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(v.Form.Get("state"))) != 1 {
		return "", invalid("That sign-in was not started in this browser, or took too long. Start again.")
	}
	if v.Form.Get("code") == "" {
		return "", &problem{http.StatusUnauthorized, "The sign-in was declined on GitHub."}
	}
	user, err := c.Hub.SignedInUser(v.Context(), c.oauthApp(), v.Form.Get("code"), kept.Get("verifier"))
	if err != nil {
		c.Log.Warn("A sign-in with GitHub did not succeed", "error", err)
		return "", &problem{http.StatusBadGateway, "GitHub did not confirm the sign-in. Try again; the daemon's log says more."}
	}
	who := viewer{Name: user.Login, Login: user.Login, AccountID: user.ID}
	found, err := c.reposVisibleTo(v.Context(), who)
	if err != nil {
		return "", err
	}
	if len(found.Repos) == 0 {
		return "", &problem{http.StatusForbidden, user.Login + " has access to no repository that factory works on."}
	}
	return localPath(kept.Get("next")), c.startSession(v, who)
}

// localPath returns path if it stays on this site, and else the Inbox's.
func localPath(path string) string {
	if _, err := url.ParseRequestURI(path); err != nil || !strings.HasPrefix(path, "/") ||
		strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}
