package gitwt

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
)

func TestReading(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	_, err := o.fetch().Head(ctx, "main")
	o.is(err, ErrEmpty)

	first := o.push("release/ü#1", files{
		"AGENTS.md": "be brief", "CLAUDE.md": "-> AGENTS.md", "out": "-> ../outside", "circle": "-> circle",
		"d*/a\nb": "odd", "d*/sub/c": "", "dx/other": "", "big": strings.Repeat("x", 50_000),
	})
	second := o.push("main", files{"new": ""})
	m := o.fetch()
	head, err := m.Head(ctx, "release/ü#1")
	o.ok(err)
	equal(t, "head", head, first)
	_, err = m.Head(ctx, "release")
	o.is(err, ErrNoBranch)

	for name, want := range map[string]string{"CLAUDE.md": "be brief", "./d*/a\nb": "odd", "new": ""} {
		got, err := m.ReadFile(ctx, second, name, 8)
		o.ok(err)
		equal(t, name, string(got), want)
	}
	for name, want := range map[string]error{
		"absent": ErrNoFile, "out": ErrNoFile, "circle": ErrNoFile, "dx": ErrNoFile, "../x": ErrNoFile,
		"new/x": ErrNoFile, "a blob 3": ErrNoFile, "big": ErrTooLarge, "AGENTS.md": ErrTooLarge,
	} {
		_, err := m.ReadFile(ctx, second, name, 7)
		o.is(err, want)
	}
	unknown := strings.Repeat("1", sha1Length)
	_, err = m.ReadFile(ctx, unknown, "new", 8)
	o.is(err, ErrNoCommit)
	_, err = m.IsAncestor(ctx, unknown, second)
	o.is(err, ErrNoCommit)
	_, err = m.Checkout(ctx, "item", layoutOf("b", unknown))
	o.is(err, ErrNoCommit)

	entries, err := m.ReadDir(ctx, second, "d*")
	o.ok(err)
	equal(t, "entries", entries, []DirEntry{{Path: "d*/a\nb"}, {Path: "d*/sub", IsDir: true}})
	subjects, err := m.Subjects(ctx, second, 5)
	o.ok(err)
	equal(t, "subjects", subjects, []string{"Change files", "Change files"})
	base, err := m.MergeBase(ctx, second, first)
	o.ok(err)
	equal(t, "merge base", base, first)
	backwards, err := m.IsAncestor(ctx, second, first)
	o.ok(err)
	equal(t, "a child is an ancestor", backwards, false)
}

func TestBadNamesAreRefused(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	base := o.push("main", files{"a": ""})
	for _, c := range [][3]string{
		{"../x", "b", base}, {"", "b", base}, {".", "b", base},
		{"x", "../../b", base}, {"x", "", base}, {"x", "a b", base}, {"x", "b", "--help"}, {"x", "b", "HEAD"},
	} {
		if _, err := o.store.Mirror(7).Checkout(t.Context(), c[0], layoutOf(c[1], c[2])); err == nil || !strings.Contains(err.Error(), `"`) {
			t.Errorf("Checkout(%q) = %v, want the bad name quoted", c, err)
		}
	}
}

func TestFetchCommitOfAFork(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	o.push("main", files{"a": ""})
	fork := o.push("fork", files{"b": ""})
	o.sh(o.bare, "git update-ref refs/pull/3/head fork; git branch -D fork; git config uploadpack.allowAnySHA1InWant true")

	other := o.newStore()
	m, err := other.FetchCommit(ctx, o.remote, fork)
	o.ok(err)
	has, err := m.Has(ctx, fork)
	o.ok(err)
	equal(t, "has the commit", has, true)
	_, err = other.FetchCommit(ctx, o.remote, strings.Repeat("1", sha1Length))
	o.is(err, ErrNoCommit)
}

func TestFetchErrors(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.push("main", files{"a": ""})
	fetch := func(remote Remote) error {
		_, err := o.store.Fetch(t.Context(), remote)
		if err != nil && strings.Contains(err.Error(), o.remote.Token.Reveal()) {
			t.Errorf("the error holds the token: %v", err)
		}
		return err
	}
	o.is(fetch(Remote{RepoID: 7, URL: o.remote.URL, Token: secret.New("a wrong token")}), ErrAccess)
	for status, want := range map[int]error{301: ErrAccess, 403: ErrAccess, 404: ErrAccess, 429: ErrUnavailable, 502: ErrUnavailable} {
		o.on(func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Location", o.remote.URL)
			http.Error(w, "no, "+o.remote.Token.Reveal(), status)
			return true
		})
		o.is(fetch(o.remote), want)
	}
	o.on(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			panic(http.ErrAbortHandler)
		}
		return false
	})
	o.is(fetch(o.remote), ErrUnavailable)

	// Git quotes the address, whose words say nothing of the fault.
	o.on(func(http.ResponseWriter, *http.Request) bool { panic(http.ErrAbortHandler) })
	named := o.remote
	named.URL = strings.Replace(named.URL, "repo.git", "anti-corruption.git", 1)
	o.is(fetch(named), ErrUnavailable)

	o.store.stall = time.Second
	o.on(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		return true
	})
	o.is(fetch(o.remote), ErrUnavailable)
	o.is(classify("fatal: write error: No space left on device\nfatal: early EOF", &o.remote), ErrDiskFull)
}

func TestTokenIsInNoFile(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.start(files{"a": ""})
	var known secret.Masker
	known.Add(o.remote.Token)
	if known.Contains(o.sh(o.store.root, "find . -type f -exec cat {} +")) {
		t.Error("a file in the store holds the token")
	}
}

func TestCallersShareOnlyAFetchThatBeganAfterThem(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	o.push("main", files{"a": "1"})
	var fetches, posts atomic.Int32
	listed, release := make(chan struct{}), make(chan struct{})
	o.on(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			fetches.Add(1)
		} else if posts.Add(1) == 2 { // the first fetch has its list of refs, and asks for objects
			close(listed)
			<-release
		}
		return false
	})
	var callers sync.WaitGroup
	callers.Go(func() { _, _ = o.store.Fetch(ctx, o.remote) })
	<-listed
	newest := o.push("main", files{"a": "2"})
	const items = 8
	for i := range items {
		callers.Go(func() {
			m, err := o.store.Fetch(ctx, o.remote)
			if err != nil {
				t.Error(err)
				return
			}
			head, _ := m.Head(ctx, "main")
			equal(t, "head", head, newest)
			tree, err := m.Checkout(ctx, fmt.Sprint("item-", i), layoutOf("same-branch", head))
			if err != nil {
				t.Error(err)
				return
			}
			o.holds(tree.Dir(), files{"a": "2"})
		})
	}
	close(release)
	callers.Wait()
	if n := fetches.Load(); n > items {
		t.Errorf("%d fetches for %d callers, want some shared", n, items+1)
	}
}

func TestMirrorHeals(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]string{
		"stale locks":   "touch refs/remotes/origin/main.lock packed-refs.lock config.lock",
		"half made":     "rm -r info refs",
		"no HEAD":       "rm HEAD",
		"broken config": "echo '[' > config",
		"broken ref":    "echo nonsense > refs/remotes/origin/main",
		"lost objects":  "rm -f objects/pack/*",
		"cut pack":      `for p in objects/pack/*.pack; do chmod u+w "$p"; echo PACK > "$p"; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOrigin(t)
			tree, _ := o.start(files{"a": "1", "b": "1"})
			o.sh(tree.mirror.dir, harm)
			tree, _ = o.start(files{"a": "2"})
			o.holds(tree.Dir(), files{"a": "2", "b": "1"})
		})
	}
}

func TestDamageFoundAtCheckoutHealsAtTheNextFetch(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	base := o.push("main", files{"a": "1"})
	m := o.fetch()
	blob := o.git(o.clone, "rev-parse", "HEAD:a")
	o.sh(m.dir, "mv objects/pack/*.pack p; rm -f objects/pack/*; git unpack-objects -q < p; rm -f objects/"+blob[:2]+"/"+blob[2:])
	_, err := m.Checkout(t.Context(), "item", layoutOf("b", base))
	o.is(err, ErrDamaged)
	tree, err := o.fetch().Checkout(t.Context(), "item", layoutOf("b", base))
	o.ok(err)
	o.holds(tree.Dir(), files{"a": "1"})
}

func TestPruneAndRemove(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	tree, base := o.start(files{"a": "0"})
	m := tree.mirror
	o.write(tree.Dir(), files{"made": "by setup"})
	o.ok(tree.MarkSetUp(ctx))
	forgotten := o.commit(tree, files{"a": "1"}, base).SHA
	stored := o.commit(tree, files{"a": "2"}, base).SHA
	head := o.commit(tree, files{"a": "3"}, base).SHA
	o.sh(m.dir, "find objects kept -type f -exec touch -t 200101010000 {} +")
	_, err := m.Bundle(ctx, base, stored, 1<<20)
	o.ok(err)

	o.ok(m.Prune(ctx, time.Hour))
	for sha, want := range map[string]bool{forgotten: false, stored: true, head: true} {
		has, err := m.Has(ctx, sha)
		o.ok(err)
		equal(t, "has "+sha, has, want)
	}
	o.write(tree.Dir(), files{"made": gone})
	o.ok(o.reset(tree, stored))
	o.holds(tree.Dir(), files{"a": "2", "made": "by setup"})
	o.fetch()

	trees, err := o.store.Trees()
	o.ok(err)
	equal(t, "trees", trees, []string{"item"})
	ids, err := o.store.Mirrors()
	o.ok(err)
	equal(t, "mirrors", ids, []int64{7})
	o.sh(tree.Dir(), "mkdir -p cache/mod; touch cache/mod/f; chmod 555 cache/mod; chmod 0 cache")
	o.ok(o.store.RemoveTree("item"))
	o.ok(m.Remove(ctx))
	for _, part := range []string{"trees", "mirrors"} {
		left, err := os.ReadDir(filepath.Join(o.store.root, part))
		o.ok(err)
		equal(t, part+" left", len(left), 0)
	}
}
