package inspect

import (
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/testkit"
)

// files maps paths to contents. A content of "-> x" is a symlink to x.
type files map[string]string

// Contents that stand for something other than a file.
const (
	gone    = "<gone>"
	gitlink = "<gitlink>"                                          // followed by a SHA
	nested  = gitlink + "eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee" // as gitwt commits a nested repository
)

// repo is a repository served by git http-backend, and a store that mirrors it.
type repo struct {
	testing.TB
	dir    string
	remote gitwt.Remote
	store  *gitwt.Store
}

func newRepo(tb testing.TB) *repo {
	tb.Helper()
	r := &repo{TB: tb, dir: tb.TempDir()}
	r.git("", "init", "--quiet", "--bare", "--template=", "--initial-branch=main")
	server := httptest.NewServer(&cgi.Handler{
		Path: testkit.Program(tb, "git"),
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + r.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	})
	tb.Cleanup(server.Close)
	r.remote = gitwt.Remote{RepoID: 7, URL: server.URL}
	var err error
	if r.store, err = gitwt.NewStore(tb.TempDir()); err != nil {
		tb.Fatal(err)
	}
	return r
}

func (r *repo) git(input string, args ...string) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "git", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_DIR=" + r.dir}
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit moves main to a new child of parent, which is "" for the first commit.
func (r *repo) commit(parent string, edits files) string {
	r.Helper()
	var in strings.Builder
	in.WriteString("commit refs/heads/main\nmark :1\ncommitter agent <agent@example.com> 0 +0000\ndata 0\n")
	if parent != "" {
		fmt.Fprintf(&in, "from %s\n", parent)
	}
	for name, content := range edits {
		if content == gone {
			fmt.Fprintf(&in, "D %s\n", name)
		} else if sha, ok := strings.CutPrefix(content, gitlink); ok {
			fmt.Fprintf(&in, "M 160000 %s %s\n", sha, name)
		} else if target, ok := strings.CutPrefix(content, "-> "); ok {
			fmt.Fprintf(&in, "M 120000 inline %s\ndata %d\n%s\n", name, len(target), target)
		} else {
			fmt.Fprintf(&in, "M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
		}
	}
	return r.git(in.String()+"\nget-mark :1\n", "fast-import", "--quiet", "--force")
}

func (r *repo) fetch() *gitwt.Mirror {
	r.Helper()
	mirror, err := r.store.Fetch(r.Context(), r.remote)
	if err != nil {
		r.Fatal(err)
	}
	return mirror
}

func (r *repo) inspect(base, sha string, policy Policy) Report {
	r.Helper()
	report, err := Commit(r.Context(), r.fetch(), base, sha, policy)
	if err != nil {
		r.Fatal(err)
	}
	return report
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s = %#v, want %#v", what, got, want)
	}
}
