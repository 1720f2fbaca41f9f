// Package setup tests how factory is set up and supervised: init, doctor and systemd.
package setup

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// newWorld has a model API that accepts the world's key and offers nothing that costs money.
func newWorld(t *testing.T, opts rig.Options) *rig.World {
	t.Helper()
	w := rig.New(t, opts)
	key := w.Env["ANTHROPIC_API_KEY"]
	api := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path != "/v1/models" {
			t.Errorf("the model's API got %s %s", r.Method, r.URL.Path)
		}
		if r.Header.Get("X-Api-Key") != key {
			out.WriteHeader(http.StatusUnauthorized)
		}
	}))
	t.Cleanup(api.Close)
	w.Env["ANTHROPIC_BASE_URL"] = api.URL
	return w
}
