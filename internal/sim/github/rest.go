package github

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

func (s *Server) serveREST(c *call) {
	defer s.lock()()
	switch {
	case c.route == nil:
		c.send(notFound())
	case c.route.forApp:
		c.send(c.serveApp())
	case c.token == nil:
		c.send(refuse(http.StatusUnauthorized, "Bad credentials"))
	default:
		c.serveMetered()
	}
}

func (c *call) serveMetered() {
	h, b := c.out.header, c.token.user.budget(restResource)
	defer b.describe(h)
	c.token.describe(h)
	if b.remaining() == 0 {
		c.send(reply{http.StatusForbidden, []byte(primaryLimitBody)})
		return
	}
	c.send(c.filled(c.dispatch()))
	if c.Method == http.MethodGet && c.out.status == http.StatusOK {
		// The token is part of the tag, so a new token never gets a 304.
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256(append([]byte(c.token.value), c.out.body.Bytes()...)))
		h.Set("ETag", "W/"+tag)
		h.Set("Cache-Control", "private, max-age=60, s-maxage=60")
		if strings.Contains(c.http.Header.Get("If-None-Match"), tag) {
			c.out.status = http.StatusNotModified
			c.out.body.Reset()
			h.Del("Link")
			return
		}
	}
	b.used++
}

func (c *call) filled(r reply) reply {
	if fill := c.s.opts.Fill; fill != nil && r.body != nil && r.status < http.StatusMultipleChoices {
		r.body = fill(c.Route, r.status, r.body)
	}
	return r
}

// dispatch finds what the path names and checks access before the handler runs.
func (c *call) dispatch() reply {
	if _, inRepo := c.params["repo"]; !inRepo {
		return c.route.handle(c)
	}
	c.repo = c.findRepo()
	switch {
	case !c.token.sees(c.repo):
		return notFound()
	case c.params["owner"] != "" && !c.repo.isNamed(c.params["owner"]+"/"+c.params["repo"]):
		return c.redirect(c.canonicalPath(), c.http.URL.RawQuery)
	case c.Write && c.repo.archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	case c.token.lacks(c.Request) != "":
		return c.inaccessible(c.token.lacks(c.Request))
	case c.token.role(c.repo) < c.route.need:
		return refuse(http.StatusForbidden, "Must have push access to repository")
	}
	return c.dispatchIssue()
}

func (c *call) dispatchIssue() reply {
	number := cmp.Or(c.params["issue_number"], c.params["pull_number"])
	if number == "" {
		return c.route.handle(c)
	}
	n, _ := strconv.Atoi(number)
	switch c.issue = c.repo.issue(n); {
	case c.issue == nil, c.params["pull_number"] != "" && c.issue.pull == nil:
		return notFound()
	case c.issue.deleted:
		return refuse(http.StatusGone, "This issue was deleted")
	case c.issue.movedTo == nil:
		return c.route.handle(c)
	case !c.token.sees(c.issue.movedTo.repo):
		return notFound()
	}
	_, rest, _ := strings.Cut(c.canonicalPath(), "/issues/"+number)
	moved := c.issue.movedTo
	return c.redirect(fmt.Sprintf("%s/repositories/%d/issues/%d%s", restPrefix, moved.repo.ID, moved.Number, rest), "")
}

func (c *call) findRepo() *Repo {
	if c.params["owner"] == "" {
		return c.s.reposByID[c.id("repo")]
	}
	return c.s.repo(c.params["owner"] + "/" + c.params["repo"])
}

// canonicalPath is the request's path with the repository named by its id.
func (c *call) canonicalPath() string {
	path := c.http.URL.EscapedPath()
	rest, byName := strings.CutPrefix(path, restPrefix+"/repos/")
	if !byName {
		return path
	}
	segments := append([]string{restPrefix, "repositories", strconv.FormatInt(c.repo.ID, 10)}, strings.Split(rest, "/")[2:]...)
	return strings.Join(segments, "/")
}

func (c *call) redirect(path, query string) reply {
	location := strings.TrimSuffix(c.s.URL+path+"?"+query, "?")
	c.out.header.Set("Location", location)
	status := http.StatusMovedPermanently
	if c.Write && c.issue == nil { // a transferred issue answers even a write with 301
		status = http.StatusTemporaryRedirect
	}
	return errorJSON{Message: "Moved Permanently", URL: location}.reply(status)
}

func (c *call) inaccessible(permissions string) reply {
	c.out.header.Set("X-Accepted-GitHub-Permissions", permissions)
	if c.token.installation != nil {
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
}

func (c *call) query(name string) string { return c.http.URL.Query().Get(name) }

// id returns a numeric placeholder of the path, or 0.
func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.params[name], 10, 64)
	return id
}

// since returns the time of that parameter, or the zero time.
func (c *call) since() time.Time {
	t, _ := time.Parse(time.RFC3339, c.query("since"))
	return t
}

// page renders the requested page of items and links to the others.
func page[T, J any](c *call, items []T, render func(T) J) []J {
	size, _ := strconv.Atoi(c.query("per_page"))
	size = min(cmp.Or(max(size, 0), 30), 100)
	number, _ := strconv.Atoi(c.query("page"))
	last := (len(items) + size - 1) / size
	number = min(max(number, 1), last+1)

	var links []string
	link := func(rel string, to int) {
		query := c.http.URL.Query()
		query.Set("page", strconv.Itoa(to))
		links = append(links, fmt.Sprintf(`<%s%s?%s>; rel=%q`, c.s.URL, c.canonicalPath(), query.Encode(), rel))
	}
	if number < last {
		link("next", number+1)
		link("last", last)
	}
	if number > 1 {
		link("prev", number-1)
		link("first", 1)
	}
	if links != nil {
		c.out.header.Set("Link", strings.Join(links, ", "))
	}
	return mapped(items[min((number-1)*size, len(items)):min(number*size, len(items))], render)
}
