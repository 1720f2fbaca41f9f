package workspace

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

// linking returns the files that make a commit at an address the submodule "lib".
func linking(address, sha string) sim.Files {
	return sim.Files{"lib": sim.Submodule(sha), ".gitmodules": fmt.Sprintf("[submodule \"lib\"]\npath = lib\nurl = %s\n", address)}
}

// shows checks a file of a commit's tree, where "" is none, and a part of each note on what was left out.
func (f *fixture) shows(plan Plan, sha, name, want string, notes ...string) {
	f.t.Helper()
	space, _ := f.prepare(plan, Want{SHA: sha})
	got, _ := os.ReadFile(f.inTree(space.name, name))
	equal(f.t, name, string(got), want)
	if len(space.LeftOut) != len(notes) {
		f.t.Fatalf("left out: %+v, want %q", space.LeftOut, notes)
	}
	for i, note := range notes {
		if !strings.Contains(space.LeftOut[i].Text(), note) {
			f.t.Errorf("the note %q lacks %q", space.LeftOut[i].Text(), note)
		}
	}
}

func TestPublicSubmodulesAreFetchedWithoutACredential(t *testing.T) {
	t.Parallel()
	other := githubtest.New(t)
	f := newFixture(t, sandbox.Options{AllowHosts: []string{strings.TrimPrefix(other.URL, "http://")}}, nil)
	deep := other.AddRepo("else/deep", sim.RepoOptions{Anonymous: true, Files: sim.Files{"a": "deep"}})
	deep.Commit(other.AddUser("author"), "main", "Add a film", sim.Files{".gitattributes": "*.bin filter=lfs", "film.bin": deep.StoreLFS("film")})
	f.settings.LFS = []string{"*.bin"}
	lib := f.github.AddRepo("acme/lib", sim.RepoOptions{Anonymous: true, Files: linking(deep.CloneURL(), deep.Head("main"))})
	base := f.commit("main", linking("../lib.git", lib.Head("main")))
	plan := f.plan(1)
	f.github.ClearRequests()
	f.shows(plan, base, "lib/lib/a", "deep", "only from GitHub: `lib/lib/film.bin`")
	for _, server := range []*sim.Server{f.github, other} {
		if sent := server.Requests(); len(sent) == 0 || slices.ContainsFunc(sent, func(r sim.Request) bool { return r.HasCredential }) {
			t.Errorf("requests = %+v", sent)
		}
	}
	f.prints(f.atBase(plan), "git -C lib/lib log -1 --format=%H", deep.Head("main"))
}

func TestPrivateSubmodulesAreForListedOwnWork(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, nil)
	lib := f.github.AddRepo("acme/lib", sim.RepoOptions{Private: true, Files: sim.Files{"a": "private"}})
	base := f.commit("main", linking("../lib.git", lib.Head("main")))
	f.settings.Setup = []string{"true"}
	unlisted := f.plan(1)
	f.shows(unlisted, base, "lib/a", "", "list `acme/lib` under `private_submodules`")

	f.settings.PrivateSubmodules = []string{"acme/lib"}
	listed := f.plan(2)
	f.shows(listed, base, "lib/a", "private")

	// Now that it is cached.
	foreign := another(listed, 3)
	foreign.Foreign = true
	f.shows(foreign, base, "lib/a", "", "someone else's pull request gets no private submodule")
	f.shows(unlisted, base, "lib/a", "", "is private or does not exist")
}

func TestSubmodulesThatCannotBeHadAreNoted(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, nil)
	private := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	defer private.Close()
	lib := f.github.AddRepo("acme/lib", sim.RepoOptions{Anonymous: true, Files: sim.Files{"a": "lib"}})
	decoy := f.github.AddRepo("acme/decoy", sim.RepoOptions{Anonymous: true, Files: sim.Files{"a": "decoy"}})
	f.settings.PrivateSubmodules = []string{"acme/absent"}
	for address, note := range map[string]string{
		private.URL + "/lib.git": "is not on the public internet",
		t.TempDir():              "its address is a local path",
		"../absent":              "factory's credential cannot read",
	} {
		base := f.commit("main", linking(address, lib.Head("main")))
		f.shows(f.plan(1), base, "lib/a", "", note)
	}

	f.commit("main", linking("../lib", lib.Head("main")))
	plan := f.plan(1)
	redirected := linking("../decoy", decoy.Head("main"))
	redirected["new"] = redirected["lib"]
	redirected[".gitmodules"] += "[submodule \"new\"]\npath = new\nurl = ../decoy\n"
	f.shows(plan, f.commit("topic", redirected), "lib/a", "", "/acme/lib.git` lacks its commit", "the default branch's `.gitmodules` has no address")
}

func TestOnlyNamedLFSFilesAreFetched(t *testing.T) {
	t.Parallel()
	f := newFixture(t, sandbox.Options{}, nil)
	unnamed := f.repo.StoreLFS("unnamed")
	base := f.commit("main", sim.Files{
		".gitattributes": "*.bin filter=lfs", "video.bin": unnamed, "data/a.bin": f.repo.StoreLFS("named"),
		"data/huge.bin": f.repo.StoreLFS(strings.Repeat("x", 100)), "data/lost.bin": f.github.AddRepo("acme/other", sim.RepoOptions{}).StoreLFS("lost"),
	})
	f.settings.LFS, f.Config().Sandbox.CacheSize = []string{"data/"}, 100
	notes := []string{"`lfs` does not name them: `video.bin`", "`sandbox.cache_size`: `data/huge.bin`", "did not hand them out: `data/lost.bin`"}
	plan := f.plan(1)
	f.shows(plan, base, "data/a.bin", "named", notes...)
	f.shows(plan, base, "video.bin", unnamed, notes...)
	equal(t, "downloads", len(f.github.Requests(sim.RouteLFSDownload)), 1)
}

// filled is a repository with a submodule and an LFS file, neither of which has been fetched.
func filled(t *testing.T) (*fixture, Plan) {
	t.Helper()
	f := newFixture(t, sandbox.Options{}, nil)
	lib := f.github.AddRepo("acme/lib", sim.RepoOptions{Anonymous: true, Files: sim.Files{"a": "lib"}})
	files := linking("../lib", lib.Head("main"))
	files[".gitattributes"], files["a.bin"] = "*.bin filter=lfs", f.repo.StoreLFS("large")
	f.commit("main", files)
	f.settings.LFS = []string{"*.bin"}
	return f, f.plan(1)
}

func TestAnOutageOfGitHubLeavesNothingOut(t *testing.T) {
	t.Parallel()
	f, plan := filled(t)
	f.github.Once(sim.RouteLFSBatch, sim.Fault{Status: 509}) // a spent quota, which waiting does not mend
	f.github.Once(sim.RouteGitRefs, sim.Fault{Status: http.StatusTooManyRequests})
	leftOut, err := f.LeftOut(t.Context(), plan)
	equal(t, "a limit on git is a wait", errors.Is(err, gitwt.ErrUnavailable), true)
	equal(t, "a spent quota leaves the clone incomplete", Incomplete(leftOut), true)
	for route, fault := range map[string]sim.Fault{
		sim.RouteLFSBatch: sim.PrimaryLimit(time.Now().Add(time.Hour)), sim.RouteLFSDownload: {Status: http.StatusBadGateway},
	} {
		f.github.Once(route, fault)
		if leftOut, err := f.LeftOut(t.Context(), plan); !errors.Is(err, gitwt.ErrUnavailable) {
			t.Errorf("a fault at %s gives %v, and leaves out %v", route, err, leftOut)
		}
	}
	f.shows(plan, plan.Base, "lib/a", "lib")
}

func TestSubmodulesAndLFSFilesAreTrimmedOnceNoTreeNeedsThem(t *testing.T) {
	t.Parallel()
	f, plan := filled(t)
	space := f.atBase(plan)
	f.prints(space, "cat lib/a a.bin", "liblarge")
	keptWithNoRoom := func() (kept []bool) {
		room := f.Config().Sandbox.CacheSize
		f.Config().Sandbox.CacheSize = 0
		f.ok(f.Trim(t.Context()))
		f.Config().Sandbox.CacheSize = room
		for _, dir := range space.Mirror().FillingDirs() {
			kept = append(kept, exists(dir))
		}
		return kept
	}
	equal(t, "beside a tree", keptWithNoRoom(), []bool{true, true})
	f.ok(space.Discard())
	equal(t, "without one", keptWithNoRoom(), []bool{false, false})
	f.prints(f.atBase(plan), "cat lib/a a.bin", "liblarge")
}
