package github_test

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

type clone struct {
	*fixture
	dir string
}

func (f *fixture) clone() clone {
	c := clone{f, f.t.TempDir()}
	c.succeeds("clone", f.repo.CloneURL(), ".")
	return c
}

func (c clone) git(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
	}
	if c.token != "" {
		cmd.Env = append(cmd.Env, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader",
			"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+c.token)))
	}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c clone) succeeds(args ...string) string {
	c.t.Helper()
	out, err := c.git(args...)
	if err != nil {
		c.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return out
}

func (c clone) pushFails(refspec, reason string) {
	c.t.Helper()
	if out, err := c.git("push", "origin", refspec); err == nil || !strings.Contains(out, reason) {
		c.t.Errorf("push %s: got %q (%v), want %q", refspec, out, err, reason)
	}
}

func (c clone) commit(path string, content []byte) string {
	c.t.Helper()
	path = filepath.Join(c.dir, path)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		c.t.Fatal(err)
	}
	c.succeeds("add", ".")
	c.succeeds("commit", "-m", "Change")
	return c.succeeds("rev-parse", "HEAD")
}

func TestChunkedPushMovesThePullRequest(t *testing.T) {
	f := setup(t)
	pull := f.openPull(f.me)
	c := f.clone()
	equal(t, "default branch", c.succeeds("branch", "--show-current"), "trunk")
	c.succeeds("fetch", "origin", "refs/pull/1/head")
	c.succeeds("checkout", "FETCH_HEAD")

	large := make([]byte, 2<<20) // git sends more than 1 MiB in chunks
	_, _ = rand.Read(large)
	sha := c.commit("large.bin", large)
	c.succeeds("push", "origin", "HEAD:topic")
	equal(t, "head", pull.State().HeadSHA, sha)
	equal(t, "writes", len(f.Writes()), 1)
}

func TestRefusedPushesChangeNothing(t *testing.T) {
	f := setup(t)
	f.openPull(f.me)
	before := f.repo.Head("trunk") + f.repo.Head("topic")
	f.repo.SetRules(
		github.Rule{Branches: "trunk", PullRequest: true},
		github.Rule{Branches: "topic", NoForcePush: true},
		github.Rule{Branches: "release/*", NoCreation: true})
	c := f.clone()

	c.commit("new.txt", []byte("new"))
	c.pushFails("HEAD:trunk", "Changes must be made through a pull request")
	c.pushFails("+HEAD:topic", "Cannot force-push")
	c.pushFails("HEAD:refs/heads/release/1", "(push declined due to repository rule violations)")
	c.pushFails("+HEAD:refs/pull/1/head", "hidden ref")
	c.succeeds("push", "origin", "HEAD:refs/heads/allowed")
	f.repo.Grant(f.me, github.Triage)
	c.pushFails("HEAD:allowed", "denied to factory")
	f.RevokeToken(f.token)
	c.pushFails("HEAD:allowed", "could not read Username")

	equal(t, "heads", f.repo.Head("trunk")+f.repo.Head("topic"), before)
	equal(t, "branches", strings.Join(f.repo.Branches(), " "), "allowed topic trunk")
}

func TestOnlyAnonymousRepositoriesAreFetchedWithoutCredentials(t *testing.T) {
	f := setup(t)
	strict := f.repo
	private := f.AddRepo("acme/private", github.RepoOptions{Anonymous: true, Private: true})
	f.repo, f.token = f.AddRepo("acme/open", github.RepoOptions{Anonymous: true}), ""
	c := f.clone()
	equal(t, "credential", f.Requests(github.RouteGitFetch)[0].HasCredential, false)
	c.pushFails("HEAD:topic", "could not read Username")

	refused := func(url string) {
		t.Helper()
		f.ClearRequests()
		_, err := c.git("ls-remote", url)
		equal(t, url+" is refused", err != nil, true)
		equal(t, "status", f.Requests()[0].Status, http.StatusUnauthorized)
		equal(t, "credential", f.Requests()[0].HasCredential, f.token != "")
	}
	refused(strict.CloneURL())
	refused(private.CloneURL())
	refused(f.URL + "/acme/absent.git")
	f.token = "expired"
	refused(f.repo.CloneURL())
}

func TestSubmodulesAndTagsReachAClone(t *testing.T) {
	f := setup(t)
	library := f.AddRepo("acme/library", github.RepoOptions{Files: github.Files{"lib.txt": "lib"}})
	f.repo.Tag("v1.0.0", "trunk")
	f.repo.Commit(f.me, "trunk", "Add the library", github.Files{
		".gitmodules": "[submodule \"lib\"]\npath = deps/lib\nurl = ../library.git\n",
		"deps/lib":    github.Submodule(library.Head("main")),
	})
	c := f.clone()
	c.succeeds("submodule", "update", "--init")
	equal(t, "the submodule's files", c.succeeds("-C", "deps/lib", "ls-files"), "lib.txt")
	equal(t, "the nearest annotated tag", c.succeeds("describe", "--abbrev=0"), "v1.0.0")
	equal(t, "commits since", c.succeeds("rev-list", "--count", "v1.0.0..HEAD"), "1")
}
