package github

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
)

// OAuthApp is an application through which people sign in.
type OAuthApp struct {
	ClientID, ClientSecret string

	s       *Server
	visitor *User
	grants  map[string]grant // by code
}

type grant struct {
	user                *User
	callback, challenge string
}

// AddOAuthApp registers an application.
func (s *Server) AddOAuthApp() *OAuthApp {
	defer s.lock()()
	app := &OAuthApp{ClientID: rand.Text(), ClientSecret: rand.Text(), s: s, grants: map[string]grant{}}
	s.oauthApps = append(s.oauthApps, app)
	return app
}

// Consent makes u the person who accepts the application's next sign-ins. With nil they are declined.
func (a *OAuthApp) Consent(u *User) {
	defer a.s.lock()()
	a.visitor = u
}

func (s *Server) oauthApp(clientID string) *OAuthApp {
	return find(s.oauthApps, func(app *OAuthApp) bool { return app.ClientID == clientID })
}

func (s *Server) serveAuthorize(c *call) {
	defer s.lock()()
	query := c.http.URL.Query()
	app := s.oauthApp(query.Get("client_id"))
	if app == nil {
		http.NotFound(c.out, c.http)
		return
	}
	answer := url.Values{"state": {query.Get("state")}}
	if app.visitor == nil {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		app.grants[answer.Get("code")] = grant{app.visitor, query.Get("redirect_uri"), query.Get("code_challenge")}
	}
	http.Redirect(c.out, c.http, query.Get("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

type accessTokenJSON struct {
	Token string `json:"access_token,omitempty"`
	Type  string `json:"token_type,omitempty"`
	Error string `json:"error,omitempty"`
}

// serveAccessToken answers 200 to a refusal too, as GitHub does.
func (s *Server) serveAccessToken(c *call) {
	defer s.lock()()
	form, _ := url.ParseQuery(string(c.body)) // a broken form names no application
	app := s.oauthApp(form.Get("client_id"))
	if app == nil || app.ClientSecret != form.Get("client_secret") {
		c.send(ok(accessTokenJSON{Error: "incorrect_client_credentials"}))
		return
	}
	granted, known := app.grants[form.Get("code")]
	delete(app.grants, form.Get("code"))
	proof := sha256.Sum256([]byte(form.Get("code_verifier")))
	switch {
	case !known || granted.challenge != "" && granted.challenge != base64.RawURLEncoding.EncodeToString(proof[:]):
		c.send(ok(accessTokenJSON{Error: "bad_verification_code"}))
	case granted.callback != form.Get("redirect_uri"):
		c.send(ok(accessTokenJSON{Error: "redirect_uri_mismatch"}))
	default:
		token := s.addToken(granted.user, "gho", TokenOptions{ReadOnly: true})
		c.send(ok(accessTokenJSON{Token: token.value, Type: "bearer"}))
	}
}
