package workspace

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

// fixture is an instance's workspaces, and a GitHub with the repository acme/app.
// It needs no database, since every commit is fetched before it is used.
type fixture struct {
	*Spaces
	t        *testing.T
	github   *sim.Server
	user     *sim.User
	repo     *sim.Repo
	settings config.RepoSettings

	recording sync.Mutex
	setups    []string // what each run of a setup command printed
}

func newFixture(t *testing.T, opts sandbox.Options, files sim.Files) *fixture {
	t.Helper()
	f, state, cfg := &fixture{t: t, github: githubtest.New(t)}, t.TempDir(), config.Default()
	f.user = f.github.AddUser("factory")
	f.github.Org("acme").Grant(f.user, sim.Write)
	f.repo = f.github.AddRepo("acme/app", sim.RepoOptions{Files: files})
	cfg.GitHub.URL, opts.Hidden, opts.TempDir = f.github.URL, []string{state}, state+"/tmp"
	f.Spaces = &Spaces{
		Dir: state + "/spaces", CacheDir: state + "/cache", Masker: new(secret.Masker), Config: func() *config.Config { return cfg },
		Secret:    func(string) secret.Value { return secret.New("made-up") },
		CheckDisk: func() error { return nil },
	}
	var err error
	f.Hub, err = github.New(github.Options{URL: f.github.URL, Token: secret.New(f.user.Token)})
	f.ok(err)
	f.Git, err = gitwt.NewStore(state + "/git")
	f.ok(err)
	f.Sandbox, err = sandbox.Open(t.Context(), opts)
	f.ok(err)
	f.Images = &image.Store{Dir: state + "/images", Sandbox: f.Sandbox, MaxBytes: func() int64 { return 1 << 30 }, CheckDisk: f.CheckDisk}
	return f
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

// commit pushes files to a branch, and fetches them.
func (f *fixture) commit(branch string, files sim.Files) string {
	f.t.Helper()
	sha := f.repo.Commit(f.user, branch, "Change files", files)
	_, err := f.Fetch(f.t.Context(), work.Repo{ID: f.repo.ID, Name: f.repo.FullName()})
	f.ok(err)
	return sha
}

// plan is for an item that starts from main as it is now.
func (f *fixture) plan(id int) Plan {
	f.t.Helper()
	repo := work.Repo{ID: f.repo.ID, Name: f.repo.FullName()}
	source, err := f.Source(f.t.Context(), f.Config(), repo)
	f.ok(err)
	source.Settings = f.settings
	return Plan{Item: work.Item{ID: int64(id), Number: id, Repo: repo}, Source: source, Branch: "factory/work", Base: source.BaseSHA, Record: f.record}
}

// another is the same plan for another item.
func another(plan Plan, id int) Plan {
	plan.Item.ID, plan.Item.Number = int64(id), id
	return plan
}

func (f *fixture) record(_ context.Context, outcome Outcome) error {
	f.recording.Lock()
	defer f.recording.Unlock()
	if outcome.Purpose == Setup {
		f.setups = append(f.setups, strings.TrimSpace(outcome.Text))
	}
	return nil
}

// setupPrinted checks the runs of setup since it was last called.
func (f *fixture) setupPrinted(want ...string) {
	f.t.Helper()
	equal(f.t, "the output of setup", f.setups, want)
	f.setups = nil
}

// prepare leaves the workspace at once, which a test that is alone in it can afford.
func (f *fixture) prepare(plan Plan, want Want) (*Space, Again) {
	f.t.Helper()
	space, err := f.Enter(f.t.Context(), plan)
	f.ok(err)
	defer space.Leave()
	again, err := space.Prepare(f.t.Context(), want)
	f.ok(err)
	return space, again
}

func (f *fixture) atBase(plan Plan) *Space {
	f.t.Helper()
	space, _ := f.prepare(plan, Want{SHA: plan.Base})
	return space
}

func (f *fixture) run(space *Space, command string) Outcome {
	f.t.Helper()
	outcome, err := space.Run(f.t.Context(), Check, command)
	f.ok(err)
	return outcome
}

func (f *fixture) prints(space *Space, command, want string) {
	f.t.Helper()
	equal(f.t, command, strings.TrimSpace(f.run(space, command).Text), want)
}

func (f *fixture) recipe(plan Plan) string {
	f.t.Helper()
	recipe, err := f.Recipe(f.t.Context(), plan)
	f.ok(err)
	return string(recipe)
}

// inTree is the path of a file in a workspace's tree.
func (f *fixture) inTree(workspace, name string) string {
	return filepath.Join(f.Git.TreeDir(workspace), "work", name)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
