package gitwt

import (
	"crypto/rand"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testkit"
)

// files maps paths to contents. A content of "-> x" is a symlink to x, and gone deletes.
type files map[string]string

const gone = "<gone>"

// origin is a repository served by git http-backend, a person's clone of it, and a store.
type origin struct {
	testing.TB
	bare, clone string
	remote      Remote
	store       *Store
	// intercept, if set, sees each authorised request and reports whether it answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newOrigin(tb testing.TB, initOptions ...string) *origin {
	tb.Helper()
	root := tb.TempDir()
	o := &origin{TB: tb, bare: filepath.Join(root, "repo.git"), clone: filepath.Join(root, "clone")}
	initOptions = append([]string{"init", "--template=", "--initial-branch=main"}, initOptions...)
	o.git(root, append(initOptions, "--bare", o.bare)...)
	o.git(root, append(initOptions, o.clone)...)

	token := rand.Text()
	backend := &cgi.Handler{
		Path:   testkit.Program(tb, "git"),
		Args:   []string{"http-backend"},
		Env:    []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=factory", "GIT_CONFIG_NOSYSTEM=1"},
		Stderr: io.Discard,
		Logger: log.New(io.Discard, "", 0),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "x-access-token" || password != token {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		} else if intercept := o.intercept.Load(); intercept == nil || !(*intercept)(w, r) {
			backend.ServeHTTP(w, r)
		}
	}))
	tb.Cleanup(server.Close)
	o.remote = Remote{RepoID: 7, URL: server.URL + "/repo.git", Token: secret.New(token)}
	o.store = o.newStore()
	return o
}

func (o *origin) newStore() *Store {
	store, err := NewStore(filepath.Join(o.TempDir(), "a store"))
	o.ok(err)
	return store
}

func (o *origin) on(intercept func(http.ResponseWriter, *http.Request) bool) {
	o.intercept.Store(&intercept)
}

func (o *origin) ok(err error) {
	o.Helper()
	if err != nil {
		o.Fatal(err)
	}
}

func (o *origin) is(err, want error) {
	o.Helper()
	if !errors.Is(err, want) {
		o.Errorf("error = %v, want %v", err, want)
	}
}

func equal[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// run runs a program as a person or an agent would, in dir.
func (o *origin) run(dir, program string, args ...string) string {
	o.Helper()
	cmd := exec.CommandContext(o.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=maintainer", "GIT_AUTHOR_EMAIL=maintainer@example.com",
		"GIT_COMMITTER_NAME=maintainer", "GIT_COMMITTER_EMAIL=maintainer@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		o.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (o *origin) git(dir string, args ...string) string {
	o.Helper()
	return o.run(dir, "git", args...)
}

func (o *origin) sh(dir, script string) string {
	o.Helper()
	return o.run(dir, "sh", "-ec", script)
}

func (o *origin) write(dir string, all files) {
	o.Helper()
	for name, content := range all {
		path := filepath.Join(dir, name)
		o.ok(os.RemoveAll(path))
		if content == gone {
			continue
		}
		o.ok(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			o.ok(os.Symlink(target, path))
		} else {
			o.ok(os.WriteFile(path, []byte(content), 0o644))
		}
	}
}

// holds checks the files in dir.
func (o *origin) holds(dir string, want files) {
	o.Helper()
	for name, content := range want {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if os.IsNotExist(err) {
			got = []byte(gone)
		}
		equal(o, name, string(got), content)
	}
}

// push commits the files in the clone and force-pushes them to a branch.
func (o *origin) push(branch string, all files) string {
	o.Helper()
	o.write(o.clone, all)
	return o.sh(o.clone, "git add -A -f 2>/dev/null; git commit -q --allow-empty -m 'Change files'; "+
		"git push -q -f ../repo.git 'HEAD:refs/heads/"+branch+"'; git rev-parse HEAD")
}

func (o *origin) fetch() *Mirror {
	o.Helper()
	mirror, err := o.store.Fetch(o.Context(), o.remote)
	o.ok(err)
	return mirror
}

// start pushes the files to main and checks them out.
func (o *origin) start(all files) (*Tree, string) {
	o.Helper()
	base := o.push("main", all)
	tree, err := o.fetch().Checkout(o.Context(), "item", layoutOf("factory/issue-1", base))
	o.ok(err)
	return tree, base
}

func layoutOf(branch, sha string) Layout {
	return Layout{Head: sha, Clone: Clone{URL: "https://github.test/acme/app.git", DefaultBranch: "main", BaseBranch: "main", BaseSHA: sha, Branch: branch}}
}

// reset checks the tree that start made out again.
func (o *origin) reset(tree *Tree, sha string) error {
	again, err := tree.mirror.Checkout(o.Context(), "item", layoutOf("factory/issue-1", sha))
	if err == nil {
		*tree = *again
	}
	return err
}

func options(parents ...string) CommitOptions {
	return CommitOptions{Parents: parents, Message: "Mend it", Name: "factory", Email: "factory@example.com"}
}

// commit writes the files into the tree and commits it.
func (o *origin) commit(tree *Tree, all files, parents ...string) Commit {
	o.Helper()
	o.write(tree.Dir(), all)
	made, err := tree.Commit(o.Context(), options(parents...))
	o.ok(err)
	return made
}

func (o *origin) changed(from, to string) []string {
	o.Helper()
	changes, err := o.store.Mirror(o.remote.RepoID).changes(o.Context(), from, to)
	o.ok(err)
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}
