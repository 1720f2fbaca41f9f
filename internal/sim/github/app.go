package github

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// App is a GitHub App.
type App struct {
	ID int64
	// PrivateKey is in PEM form, as GitHub hands it out.
	PrivateKey []byte
	// Bot is the account that the App acts as.
	Bot *User

	slug          string
	key           *rsa.PublicKey
	limits        TokenOptions
	installations []*installation
}

type installation struct {
	id    int64
	app   *App
	owner *User
}

// AddApp registers an App whose tokens have the given limits and last an hour.
func (s *Server) AddApp(slug string, limits TokenOptions) *App {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.failf("make a key for the App %s: %w", slug, err)
	}
	defer s.lock()()
	bot := s.addAccount(slug+"[bot]", kindBot)
	a := &App{
		ID: s.nextID() - 1<<32, Bot: bot, slug: slug, key: &key.PublicKey, limits: limits,
		PrivateKey: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	}
	s.apps = append(s.apps, a)
	return a
}

// Install gives the App all repositories of an owner, and returns the
// installation's id.
func (a *App) Install(owner string) int64 {
	s := a.Bot.s
	defer s.lock()()
	in := &installation{id: s.nextID() - 1<<32, app: a, owner: s.owner(owner)}
	a.installations = append(a.installations, in)
	return in.id
}

// ExpireTokens makes every token that the App has so far answer 401.
func (a *App) ExpireTokens() {
	defer a.Bot.s.lock()()
	for _, t := range a.Bot.s.tokens {
		if t.user == a.Bot {
			t.Expires = time.Unix(1, 0)
		}
	}
}

// covers is false once the repository has revoked the App's bot.
func (in *installation) covers(r *Repo) bool {
	role, set := r.roles[in.app.Bot]
	return r.owner == in.owner && (!set || role > None)
}

func (c *call) serveApp() reply {
	at := slices.IndexFunc(c.s.apps, func(a *App) bool { return a.signed(c.credential()) })
	if at < 0 {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
	c.app = c.s.apps[at]
	return c.route.handle(c)
}

// signed reports whether jwt is the App's, current, and good for at most ten
// more minutes.
func (a *App) signed(jwt string) bool {
	parts := strings.Split(jwt, ".")
	if len(parts) != 3 {
		return false
	}
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss      json.Number
		Iat, Exp int64
	}
	if rsa.VerifyPKCS1v15(a.key, crypto.SHA256, digest[:], signature) != nil || json.Unmarshal(payload, &claims) != nil {
		return false
	}
	now := time.Now().Unix()
	return claims.Iss.String() == strconv.FormatInt(a.ID, 10) && claims.Iat <= now && now < claims.Exp && claims.Exp <= now+600
}

func getApp(c *call) reply {
	return ok(appJSON(c.app.ID, c.app.slug, c.app.Bot).with(object{"permissions": c.app.permissionsJSON()}))
}

func listInstallations(c *call) reply { return ok(page(c, c.app.installations, (*installation).json)) }

func getInstallation(c *call) reply {
	owner, repo := c.s.user(cmp.Or(c.params["org"], c.params["username"])), c.findRepo()
	for _, in := range c.app.installations {
		if in.owner == owner || repo != nil && !repo.deleted && in.covers(repo) {
			return ok(in.json())
		}
	}
	return notFound()
}

func createInstallationToken(c *call) reply {
	var scope struct {
		Repositories []string
		IDs          []int64 `json:"repository_ids"`
	}
	if len(c.body) > 0 && json.Unmarshal(c.body, &scope) != nil {
		return badJSON()
	}
	at := slices.IndexFunc(c.app.installations, func(in *installation) bool { return in.id == c.id("installation_id") })
	if at < 0 {
		return notFound()
	}
	in := c.app.installations[at]
	only := filtered(c.s.repos, func(r *Repo) bool {
		return !r.deleted && in.covers(r) && (slices.Contains(scope.Repositories, r.name) || slices.Contains(scope.IDs, r.ID))
	})
	if len(only) < len(scope.Repositories)+len(scope.IDs) {
		return refuse(http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible.")
	}
	t := c.s.addToken(c.app.Bot, "ghs", c.app.limits)
	t.installation, t.only, t.Expires = in, only, time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	return created(object{"token": t.value, "expires_at": t.Expires, "permissions": c.app.permissionsJSON()})
}

func listInstallationRepos(c *call) reply {
	in := c.token.installation
	if in == nil {
		return refuse(http.StatusForbidden, "You must authenticate with an installation access token.")
	}
	repos := c.visibleRepos(func(r *Repo) bool { return in.covers(r) && c.token.reaches(r) })
	return ok(object{"total_count": len(repos), "repositories": page(c, repos, c.repoJSON)})
}

func appJSON(id int64, slug string, owner *User) object {
	return object{
		"id": id, "node_id": nodeID("A", id), "slug": slug, "name": slug, "description": nil,
		"owner": owner.json(), "permissions": object{}, "events": []string{},
	}.fill(owner.s.URL+"/apps/"+slug, "html_url external_url").fill(longAgo, "created_at updated_at")
}

func (a *App) permissionsJSON() object {
	level := "write"
	if a.limits.ReadOnly {
		level = "read"
	}
	o := object{}.fill(level, "contents issues pull_requests").fill("read", "metadata statuses")
	if !a.limits.NoChecks {
		o["checks"] = "read"
	}
	if !a.limits.NoActions {
		o["actions"] = level
	}
	if !a.limits.NoWorkflows && !a.limits.ReadOnly {
		o["workflows"] = "write"
	}
	return o
}

func (in *installation) json() object {
	// The description wants the account to pass for an enterprise as well.
	account := in.owner.json().fill(in.owner.Login, "name slug").fill(nil, "created_at updated_at")
	return object{
		"id": in.id, "app_id": in.app.ID, "app_slug": in.app.slug, "account": account,
		"target_id": in.owner.ID, "target_type": in.owner.kind, "repository_selection": "all",
		"permissions": in.app.permissionsJSON(), "events": []string{},
	}.
		links(fmt.Sprintf("%s/app/installations/%d", in.owner.s.APIURL(), in.id), "access_tokens html repositories").
		fill(nil, "single_file_name suspended_at suspended_by").
		fill(longAgo, "created_at updated_at")
}
