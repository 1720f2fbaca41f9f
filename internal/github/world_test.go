package github

import (
	"errors"
	"net/http"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

// world is a simulated GitHub with one repository, and a client for it.
type world struct {
	*sim.Server
	account, maintainer *sim.User
	repo                *sim.Repo
	hub                 *Hub
	client              *Client
}

// newWorld makes its test parallel.
func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return worldOn(t, githubtest.New(t))
}

func worldOn(t *testing.T, server *sim.Server) *world {
	t.Helper()
	w := &world{Server: server, account: server.AddUser("machine"), maintainer: server.AddUser("maintainer")}
	server.Org("acme").Grant(w.account, sim.Write)
	server.Org("acme").Grant(w.maintainer, sim.Maintain)
	w.repo = server.AddRepo("acme/shop", sim.RepoOptions{})
	w.connect(t, Options{Token: secret.New(w.account.Token)})
	return w
}

func (w *world) connect(t *testing.T, opts Options) {
	t.Helper()
	opts.URL = w.URL
	w.hub = must(New(opts))(t)
	t.Cleanup(w.hub.network.CloseIdleConnections)
	w.client = w.clientOf(w.repo)
}

func (w *world) connectAsApp(t *testing.T, masker *secret.Masker) *sim.App {
	t.Helper()
	app := w.AddApp("builder", sim.TokenOptions{})
	app.Install("acme")
	w.connect(t, Options{AppID: app.ID, AppKey: secret.New(string(app.PrivateKey)), Masker: masker})
	return app
}

func (w *world) clientOf(repo *sim.Repo) *Client { return w.hub.Repo(repo.ID, repo.FullName()) }

// openPull opens a pull request from the branch "topic".
func (w *world) openPull() *sim.Pull {
	const branch = "topic"
	w.repo.Commit(w.maintainer, branch, "Add a list", sim.Files{"list.txt": "one\ntwo\nthree\n"})
	return w.repo.OpenPull(w.maintainer, sim.PullOptions{Title: "Add a list", Head: branch})
}

// failNth applies a fault to the nth request from here on, counting from one.
func (w *world) failNth(n int64, fault sim.Fault) {
	var count atomic.Int64
	w.Intercept(func(sim.Request) *sim.Fault {
		if count.Add(1) == n {
			return &fault
		}
		return nil
	})
}

func (w *world) lastRequest() sim.Request {
	all := w.Requests()
	return all[len(all)-1]
}

func header(pairs ...string) http.Header {
	h := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		h.Set(pairs[i], pairs[i+1])
	}
	return h
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		noError(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantIs(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
	}
}

func wantAs[E error](t *testing.T, err error) E {
	t.Helper()
	found, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got error %v, want a %T", err, found)
	}
	return found
}

func wantType[E error](t *testing.T, err error) {
	t.Helper()
	_ = wantAs[E](t, err)
}

func numbers(entries []Entry) []int { return convert(entries, func(e Entry) int { return e.Number }) }
