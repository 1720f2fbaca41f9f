package github

import (
	"bytes"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed pre-receive.sh
var preReceive string

const gitConfig = `[core]
	hooksPath = %q
	fsync = none
[gc]
	auto = 0
[maintenance]
	auto = false
[http]
	receivepack = true
[receive]
	hideRefs = refs/pull
[uploadpack]
	allowFilter = true
	allowAnySHA1InWant = true
`

func installHook(dir string) error {
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "pre-receive"), []byte(preReceive), 0o700),
		os.WriteFile(filepath.Join(dir, "gitconfig"), fmt.Appendf(nil, gitConfig, dir), 0o600))
}

// gitRoute names a request of git's smart protocol, or returns "".
func gitRoute(r *http.Request, body []byte) string {
	switch _, service, _ := strings.Cut(r.URL.Path, ".git/"); service {
	case "info/refs":
		return RouteGitRefs
	case "git-upload-pack":
		return RouteGitFetch
	case "git-receive-pack":
		if string(body) == "0000" { // git tries its credentials before a large push
			return RouteGitRefs
		}
		return RouteGitPush
	}
	return ""
}

// serveGit runs git http-backend without the state's lock, so that a transfer
// holds nothing else up.
func (s *Server) serveGit(c *call) {
	name, service, _ := strings.Cut(strings.TrimPrefix(c.http.URL.Path, "/"), ".git/")
	env, ok := s.admitGit(c, name)
	if !ok {
		return
	}
	git, err := exec.LookPath("git")
	if err != nil {
		s.failf("serve git: %w", err)
	}
	verdict := filepath.Join(s.dir, "verdict-"+rand.Text())
	defer os.Remove(verdict)

	// CGI cannot take a chunked body, so it gets the one that was read in full.
	r := c.http.Clone(c.http.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(c.body)), int64(len(c.body)), nil
	r.URL.Path = fmt.Sprintf("/%d/%s", c.repo.ID, service)
	backend := cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Dir: s.dir, Stderr: io.Discard,
		Env: append(env, "GIT_PROJECT_ROOT="+s.dir, "GIT_HTTP_EXPORT_ALL=1", "VERDICT="+verdict),
	}
	backend.ServeHTTP(c.out, r)

	if refusal, _ := os.ReadFile(verdict); len(refusal) > 0 {
		c.out.body.Reset()
		c.out.body.WriteString(refusalReport(string(refusal)))
	} else if c.Route == RouteGitPush {
		defer s.lock()()
		c.repo.followBranches(c.token.user)
	}
}

// admitGit answers a request that may not go on, or returns git's environment.
// Unless it is Anonymous, even a public repository asks for credentials, so that
// a client that forgets them is noticed.
func (s *Server) admitGit(c *call, name string) (env []string, ok bool) {
	defer s.lock()()
	pushing := strings.HasSuffix(c.http.URL.RequestURI(), "git-receive-pack")
	c.repo = s.repo(name)
	switch {
	case !c.HasCredential && !pushing && c.repo != nil && c.repo.opts.Anonymous && !c.repo.opts.Private:
		return c.repo.backendEnv(), true
	case c.token == nil:
		c.out.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(c.out, "Invalid username or token.", http.StatusUnauthorized)
	case !c.token.sees(c.repo):
		http.Error(c.out, "Repository not found.", http.StatusNotFound)
	case pushing && c.repo.archived:
		http.Error(c.out, "This repository was archived so it is read-only.", http.StatusForbidden)
	case pushing && (c.token.ReadOnly || c.token.role(c.repo) < Write):
		denied := fmt.Sprintf("Permission to %s.git denied to %s.", name, c.token.user.Login)
		http.Error(c.out, denied, http.StatusForbidden)
	case c.token.NoWorkflows:
		return append(c.repo.backendEnv(), "NO_WORKFLOWS=1"), true
	default:
		return c.repo.backendEnv(), true
	}
	return nil, false
}

// backendEnv also puts the repository on disk, where git http-backend looks for it.
func (r *Repo) backendEnv() []string {
	r.gitDir()
	return append(r.s.gitEnv(), r.hookEnv()...)
}

// PushRejection answers a push as GitHub does when it refuses a branch for a reason, with lines of explanation.
func PushRejection(branch, reason string, explanation ...string) Fault {
	verdict := strings.Join(append(explanation, "ng "+branchRef(branch)+" "+reason), "\n") + "\n"
	return Fault{
		Status: http.StatusOK, Body: refusalReport(verdict),
		Header: http.Header{"Content-Type": {"application/x-git-receive-pack-result"}},
	}
}

// refusalReport words a refusal as GitHub does: with the reason in the report
// for the ref, where plain git only says that a hook declined.
func refusalReport(verdict string) string {
	packet := func(s string) string { return fmt.Sprintf("%04x%s", len(s)+4, s) }
	messages, report := "", packet("unpack ok\n")
	for line := range strings.Lines(verdict) {
		if strings.HasPrefix(line, "ng ") {
			report += packet(line)
		} else {
			messages += packet("\x02" + line)
		}
	}
	return messages + packet("\x01"+report+"0000") + "0000"
}
