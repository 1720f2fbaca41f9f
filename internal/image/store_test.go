package image

import (
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/sim/registry"
)

func TestAnImageIsPulledOnceAndStaysWhileItIsUsed(t *testing.T) {
	f := newFixture(t)
	pinned, err := f.Pin(t.Context(), f.push(oneFile))
	f.ok(err)
	f.push(registry.Layer{file("a", "the tag has moved")})
	var fetched atomic.Int32
	f.onLayers(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		fetched.Add(1)
		if all, err := f.List(); len(all) > 0 || err != nil {
			t.Errorf("half an image is listed: %v, %v", all, err)
		}
		next.ServeHTTP(w, r)
	})
	leases := make([]*Lease, 4)
	var users sync.WaitGroup
	for i := range leases {
		users.Go(func() { leases[i], _ = f.Use(t.Context(), pinned) })
	}
	users.Wait()
	all, err := f.List()
	if err != nil || len(all) != 1 || all[0].Bytes == 0 || fetched.Load() != 1 {
		t.Fatalf("listed %v and %v, after %d downloads", all, err, fetched.Load())
	}
	for _, lease := range leases {
		if gone, err := f.Remove(all[0].ID); gone || err != nil || listing(lease.Root) != "a=1" {
			t.Fatalf("removing an image in use: %t, %v; it holds %s", gone, err, listing(lease.Root))
		}
		lease.Release()
	}

	f.registry.Intercept(func(http.ResponseWriter, *http.Request, http.Handler) { t.Error("the registry was asked again") })
	f.holds(f.registry.Host+"/acme/ci@"+pinned.Digest, "a=1").Release()
	if gone, err := f.Remove(all[0].ID); !gone || err != nil {
		t.Errorf("removing an idle image: %t, %v", gone, err)
	}
	f.isEmpty()
}

func TestWhatACrashLeftIsNeverUsed(t *testing.T) {
	f := newFixture(t)
	name := f.push(oneFile)
	crash := func() {
		lease := f.holds(name, "a=1")
		lease.Release()
		f.ok(os.WriteFile(filepath.Join(lease.Root, "a"), []byte("half"), 0o600))
		f.ok(os.Truncate(filepath.Join(lease.Root, "..", recordFile), 5))
	}
	crash()
	crash()
	if all, err := f.List(); len(all) > 0 || err != nil {
		t.Errorf("listed %v and %v", all, err)
	}
	f.isEmpty()
}

func TestAStrayFileIsNoImage(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(store.Dir, ".DS_Store"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if all, err := store.List(); len(all) > 0 || err != nil {
		t.Errorf("listed %v and %v", all, err)
	}
}
