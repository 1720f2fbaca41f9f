package github_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

const widgets = "/repos/acme/widgets"

// fixture is a client with write access to acme/widgets, beside a maintainer.
type fixture struct {
	*github.Server
	t              *testing.T
	me, maintainer *github.User
	repo           *github.Repo
	token          string
	etag           string
}

func setup(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	s := githubtest.New(t)
	f := &fixture{Server: s, t: t, me: s.AddUser("factory"), maintainer: s.AddUser("maintainer")}
	f.token = f.me.Token
	f.repo = s.AddRepo("acme/widgets", github.RepoOptions{
		DefaultBranch: "trunk", Files: github.Files{"lines.txt": lines(), "old.txt": "old\n"},
	})
	f.repo.Grant(f.me, github.Write)
	f.repo.Grant(f.maintainer, github.Maintain)
	return f
}

// lines returns sixty lines, of which the given ones are changed.
func lines(changed ...int) string {
	all := make([]string, 60)
	for i := range all {
		all[i] = fmt.Sprintln("line", i+1)
	}
	for _, n := range changed {
		all[n-1] = fmt.Sprintln("changed", n)
	}
	return strings.Join(all, "")
}

// openPull opens a pull request with hunks on lines 10 to 16 and 37 to 43.
func (f *fixture) openPull(by *github.User) *github.Pull {
	f.repo.Commit(by, "topic", "Change lines", github.Files{"lines.txt": lines(13, 40), "old.txt": github.Deleted})
	return f.repo.OpenPull(by, github.PullOptions{Head: "topic"})
}

type answer struct {
	status int
	header http.Header
	body   string
}

// try sends one request and follows no redirect.
func (f *fixture) try(method, url, body string) (answer, error) {
	if strings.HasPrefix(url, "/") {
		url = f.APIURL() + url
	}
	req, err := http.NewRequestWithContext(f.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return answer{}, err
	}
	req.Header.Set("Authorization", "Bearer "+f.token)
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("If-None-Match", f.etag)
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, resp.Header, string(reply)}, err
}

// expect sends "METHOD path" and checks the status and pieces of the reply.
func (f *fixture) expect(request, body string, status int, pieces ...string) answer {
	f.t.Helper()
	method, url, _ := strings.Cut(request, " ")
	got, err := f.try(method, url, body)
	if err != nil || got.status != status {
		f.t.Fatalf("%s: got %d %.300s (%v), want %d", request, got.status, got.body, err, status)
	}
	for _, piece := range pieces {
		if !strings.Contains(got.body, piece) {
			f.t.Errorf("%s: %s lacks %s", request, got.body, piece)
		}
	}
	return got
}

func (f *fixture) graphQL(query string, pieces ...string) answer {
	f.t.Helper()
	body, _ := json.Marshal(map[string]string{"query": query})
	return f.expect("POST "+f.GraphQLURL(), string(body), http.StatusOK, pieces...)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
