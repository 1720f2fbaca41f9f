package image

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/work"
)

// fixture is a store, and the one registry that its operator has listed.
type fixture struct {
	*Store
	t        *testing.T
	registry *registry.Server
	docker   string // the directory of Docker's config
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{t: t, registry: registry.Start(), docker: t.TempDir()}
	t.Cleanup(f.registry.Close)
	t.Setenv("DOCKER_CONFIG", f.docker)
	f.dockerConfig(`{"auths": {"example.test": {}}}`) // with no entry at all, Docker's library looks for the system's helper
	box, err := sandbox.Open(t.Context(), sandbox.Options{Mode: sandbox.None, AllowHosts: []string{f.registry.Host}, TempDir: t.TempDir()})
	f.ok(err)
	f.Store = &Store{Dir: t.TempDir() + "/images", Sandbox: box, MaxBytes: func() int64 { return 1 << 20 }, CheckDisk: func() error { return nil }}
	return f
}

func (f *fixture) ok(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) dockerConfig(content string) {
	f.t.Helper()
	f.ok(os.WriteFile(filepath.Join(f.docker, "config.json"), []byte(content), 0o600))
}

func (f *fixture) push(layers ...registry.Layer) string {
	f.t.Helper()
	name, err := f.registry.Push("acme/ci:1", registry.Image{Layers: layers})
	f.ok(err)
	return name
}

// fetch pins an image and uses it until the test ends.
func (f *fixture) fetch(name string) (*Lease, error) {
	pinned, err := f.Pin(f.t.Context(), name)
	if err != nil {
		return nil, err
	}
	lease, err := f.Use(f.t.Context(), pinned)
	if err == nil {
		f.t.Cleanup(lease.Release)
	}
	return lease, err
}

func (f *fixture) holds(name string, want ...string) *Lease {
	f.t.Helper()
	lease, err := f.fetch(name)
	f.ok(err)
	if got := listing(lease.Root); got != strings.Join(want, " ") {
		f.t.Errorf("the image holds\n%s, want\n%s", got, strings.Join(want, " "))
	}
	return lease
}

// stops checks that an item would stop with a code, and that nothing of the image stays.
func (f *fixture) stops(name, code string, words ...string) {
	f.t.Helper()
	_, err := f.fetch(name)
	stop, ok := errors.AsType[*work.Stop](err)
	if !ok || stop.Reason.Code != code {
		f.t.Fatalf("got %#v (%v), want the stop %s", stop, err, code)
	}
	for _, word := range append(words, name) {
		if text := stop.Reason.Text(); !strings.Contains(text, word) {
			f.t.Errorf("%q lacks %q", text, word)
		}
	}
	f.isEmpty()
}

func (f *fixture) waits(name string) {
	f.t.Helper()
	_, err := f.fetch(name)
	_, stopped := errors.AsType[*work.Stop](err)
	if stalled, ok := errors.AsType[*work.Stalled](err); !ok || stopped || !strings.Contains(stalled.For, name) {
		f.t.Fatalf("got %v, want a wait for %s", err, name)
	}
	f.isEmpty()
}

func (f *fixture) isEmpty() {
	f.t.Helper()
	if entries, _ := os.ReadDir(f.Dir); len(entries) > 0 {
		f.t.Errorf("the store holds %v", entries)
	}
}

// onLayers intercepts the requests for an image's layers, which follow that for its configuration.
func (f *fixture) onLayers(intercept registry.Interceptor) {
	var configuration atomic.Pointer[string]
	f.registry.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.Contains(r.URL.Path, "/blobs/") || configuration.CompareAndSwap(nil, &r.URL.Path) || *configuration.Load() == r.URL.Path {
			next.ServeHTTP(w, r)
		} else {
			intercept(w, r, next)
		}
	})
}

// listing gives each file with its content and each link with its target, apart from the empty ones in /etc.
func listing(root string) string {
	var all []string
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		name := strings.TrimPrefix(path, root+"/")
		if target, err := os.Readlink(path); err == nil {
			all = append(all, name+"->"+target)
		} else if !entry.IsDir() && !strings.HasPrefix(name, "etc/") {
			content, _ := os.ReadFile(path)
			all = append(all, name+"="+string(content))
		}
		return nil
	})
	return strings.Join(all, " ")
}
