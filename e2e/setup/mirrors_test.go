package setup

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
)

func TestInitAndDoctorNoticeMirrorsAndShowNoToken(t *testing.T) {
	t.Parallel()
	token := "mirror-" + rand.Text()
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/maven/junit/junit/maven-metadata.xml":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Header.Get("Authorization") != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer registry.Close()
	w := newWorld(t, rig.Options{PrivateDatabase: true})
	w.Env["PIP_INDEX_URL"] = "http://me:" + token + "@" + registry.Listener.Addr().String() + "/simple/"
	host := newHost(t, w)
	npmrc := "registry=" + registry.URL + "/npm/\r\n@other:registry=" + registry.URL + "/other\r\n" + registry.URL[len("http:"):] + "/npm/:_authToken=" + token
	if err := os.WriteFile(filepath.Join(host.Home, ".npmrc"), []byte(npmrc), 0o600); err != nil {
		t.Fatal(err)
	}

	said := host.Run("init", "--github-url", w.GitHub.URL, "--repo", rig.RepoName)
	rig.Contains(t, "what init says", said, "It becomes sandbox.mirrors.npm", "NPM_MIRROR_TOKEN", "/other.\n  It is left out")
	written := rig.Must(config.Load(host.ConfigPath)).Sandbox.Mirrors
	rig.Equal(t, "the mirrors", fmt.Sprint(written), fmt.Sprint(config.Mirrors{
		NPM:  config.Mirror{URL: registry.URL + "/npm", TokenEnv: "NPM_MIRROR_TOKEN"},
		PyPI: config.Mirror{URL: registry.URL + "/simple", TokenEnv: "PYPI_MIRROR_TOKEN"},
	}))
	rig.Contains(t, "the refusal", host.Try("doctor").Stderr, "NPM_MIRROR_TOKEN is not set")

	w.Env["NPM_MIRROR_TOKEN"] = token
	w.Config.Sandbox.Mirrors = config.Mirrors{
		NPM: written.NPM, Go: config.Mirror{URL: registry.URL + "/go"}, Maven: config.Mirror{URL: registry.URL + "/maven"},
	}
	found := report(t, host, 1)
	rig.Contains(t, "the report", found, "mirrors ok The npm mirror", "demands a token", "answers 503", "/other, but factory uses",
		"mirrors warning PIP_INDEX_URL names", "{url: "+registry.URL+"/simple, token_env: PYPI_MIRROR_TOKEN}")
	rig.Lacks(t, "what was printed and written", said+found+string(rig.Must(os.ReadFile(host.ConfigPath))), token)
}
