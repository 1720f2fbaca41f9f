package github

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

func (c *call) serveApp() reply {
	c.app = find(c.s.apps, func(a *App) bool { return a.signed(c.credential()) })
	if c.app == nil {
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	}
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

func listInstallations(c *call) reply { return ok(page(c, c.app.installations, (*installation).json)) }

func getInstallation(c *call) reply {
	owner := c.s.user(cmp.Or(c.params["org"], c.params["username"]))
	in := find(c.app.installations, func(in *installation) bool { return in.owner == owner })
	if in == nil || c.params["org"] != "" && owner.kind != kindOrg {
		return notFound()
	}
	return ok(in.json())
}

func createInstallationToken(c *call) reply {
	in := find(c.app.installations, func(in *installation) bool { return in.id == c.id("installation_id") })
	if in == nil {
		return notFound()
	}
	t := c.s.addToken(c.app.Bot, "ghs", c.app.limits)
	t.installation, t.Expires = in, time.Now().Add(time.Hour).UTC().Truncate(time.Second)
	return created(installationTokenJSON{t.value, t.Expires, c.app.grantsJSON()})
}

func listInstallationRepos(c *call) reply {
	in := c.token.installation
	if in == nil {
		return refuse(http.StatusForbidden, "You must authenticate with an installation access token.")
	}
	repos := c.visibleRepos(in.covers)
	return ok(struct {
		total
		Repos []*repoJSON `json:"repositories"`
	}{total{len(repos)}, page(c, repos, c.repoWithPermissions)})
}
