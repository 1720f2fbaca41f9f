package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// The kinds of key. The database holds only their hashes.
const (
	linkKey    = "link"
	sessionKey = "session"
)

const (
	linkLife    = 30 * time.Minute
	sessionLife = 7 * 24 * time.Hour
)

var errSignedOut = errors.New("nobody is signed in")

// viewer is the person behind a visit.
type viewer struct {
	Name      string // for the records
	Login     string // only if GitHub vouched for it
	AccountID int64  // GitHub's, which a rename does not change
	// Operator is set for a person who came by a sign-in link, and so may see and do everything.
	Operator bool
	// ByLink is set for the holder of a signed link, which opens one request and nothing else.
	ByLink bool
}

// SignedIn reports whether the viewer has a session.
func (v viewer) SignedIn() bool { return v.Operator || v.Login != "" }

func hash(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

func (c *Console) newKey(ctx context.Context, kind string, who viewer, life time.Duration) (string, error) {
	key := rand.Text()
	return key, c.DB.InsertConsoleKey(ctx, db.InsertConsoleKeyParams{
		Hash: hash(key), Kind: kind, Name: who.Name, Login: who.Login, AccountID: who.AccountID, Life: life,
	})
}

// SignInLink makes a link that signs one browser in as an operator, under the given name.
func (c *Console) SignInLink(ctx context.Context, name string) (link string, expiresAt time.Time, err error) {
	code, err := c.newKey(ctx, linkKey, viewer{Name: name}, linkLife)
	return c.baseURL() + "/signin?code=" + code, time.Now().Add(linkLife), err
}

// signedIn admits a person with a session.
func (c *Console) signedIn(v *visit) error {
	key, err := c.DB.GetConsoleKey(v.Context(), hash(v.cookie(sessionKey)), sessionKey)
	if db.Missing(err) || err == nil && key.Login != "" && !c.gitHubSignIn() {
		return errSignedOut
	}
	if err != nil {
		return err
	}
	v.viewer = viewer{Name: key.Name, Login: key.Login, AccountID: key.AccountID, Operator: key.Login == ""}
	return nil
}

// operator admits those who may see and steer the whole daemon.
func (c *Console) operator(v *visit) error {
	if err := c.signedIn(v); err != nil || v.viewer.Operator {
		return err
	}
	return &problem{http.StatusForbidden, "This spans every repository, so it is for operators. They sign in with `factory open`."}
}

type signInPage struct {
	Code   string // of a sign-in link
	GitHub bool
	Next   string
}

// signInPage shows a button and signs nobody in, since chat clients and terminals fetch links for their previews.
func (c *Console) signInPage(v *visit) error {
	v.viewer, v.live = viewer{}, liveness{}
	page := signInPage{GitHub: c.gitHubSignIn(), Next: "/"}
	switch {
	case v.Method != http.MethodGet:
	case v.URL.Path == "/signin":
		page.Code = v.Form.Get("code")
	case !strings.HasPrefix(v.URL.Path, "/signin/"):
		page.Next = v.URL.RequestURI()
	}
	return show(c, v, "signin", "Sign in", page)
}

func (c *Console) signInWithLink(v *visit) (string, error) {
	key, err := c.DB.TakeConsoleKey(v.Context(), hash(v.field("code")), linkKey)
	if db.Missing(err) {
		return "", &problem{http.StatusUnauthorized, "That link was already used, or has expired."}
	}
	if err != nil {
		return "", err
	}
	return "/", c.startSession(v, viewer{Name: key.Name})
}

func (c *Console) startSession(v *visit, who viewer) error {
	key, err := c.newKey(v.Context(), sessionKey, who, sessionLife)
	if err == nil {
		c.setCookie(v, sessionKey, key, sessionLife)
	}
	return err
}

// signOut drops the cookie first, so that it works without the database.
func (c *Console) signOut(v *visit) (string, error) {
	c.setCookie(v, sessionKey, "", -time.Second)
	if _, err := c.DB.TakeConsoleKey(v.Context(), hash(v.cookie(sessionKey)), sessionKey); err != nil && !db.Missing(err) {
		return "", &problem{http.StatusOK, "This browser is signed out. The database did not answer, so a copy of its cookie would work until the session expires."}
	}
	return "/signin", nil
}

// cookieName carries the port, since browsers share cookies between the daemons on one host.
func (v *visit) cookieName(purpose string) string {
	return "factory_" + purpose + "_" + cmp.Or((&url.URL{Host: v.Host}).Port(), "0")
}

func (v *visit) cookie(purpose string) string {
	cookie, err := v.Cookie(v.cookieName(purpose))
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (c *Console) setCookie(v *visit, purpose, value string, life time.Duration) {
	http.SetCookie(v.out, &http.Cookie{
		Name: v.cookieName(purpose), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		// Lax, so that a link in a chat message opens signed in.
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.publicURL().Scheme == "https",
	})
}
