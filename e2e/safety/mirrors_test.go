package safety_test

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// privateRegistry has every npm package in version 1.0.0, for those whom it admits.
func privateRegistry(t *testing.T, admits func(password string) bool) *httptest.Server {
	t.Helper()
	routes := http.NewServeMux()
	routes.HandleFunc("GET /npm/{name}", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"name":%q,"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":%[1]q,"version":"1.0.0",
			"dist":{"tarball":"http://%[2]s/npm/%[1]s/-/1.tgz"}}}}`, r.PathValue("name"), r.Host)
	})
	routes.HandleFunc("GET /npm/{name}/-/1.tgz", func(w http.ResponseWriter, r *http.Request) {
		compressed := gzip.NewWriter(w)
		archive := tar.NewWriter(compressed)
		err := archive.AddFS(fstest.MapFS{
			"package/package.json": {Mode: 0o644, Data: fmt.Appendf(nil, `{"name":%q,"version":"1.0.0"}`, r.PathValue("name"))},
			"package/index.js":     {Mode: 0o644, Data: fmt.Appendf(nil, `console.log("%s is installed")`, r.PathValue("name"))},
		})
		if err := errors.Join(err, archive.Close(), compressed.Close()); err != nil {
			t.Error(err)
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); admits(password) {
			routes.ServeHTTP(w, r)
		} else {
			http.Error(w, "no entry for "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func TestAPrivatePackageIsInstalledAndItsTokenIsNeverSeen(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "npm")
	password := "mirror-" + rand.Text()
	var open atomic.Bool
	registry := privateRegistry(t, func(given string) bool { return open.Load() && given == password })
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{
			".gitignore": "node_modules\n", "package.json": `{"dependencies": {"acme-base": "1.0.0"}}`,
			".npmrc": "update-notifier=false\naudit=false\n",
			".factory.yaml": `{env: {npm_config_globalconfig: /dev/null}, setup: npm install,
				checks: "node -e 'for (name in require(\"./package.json\").dependencies) require(name)'"}`,
		}},
		Script: rig.Implementing(model.Always(
			model.Bash(`npm install acme-pad && node -e 'require("acme-base"); require("acme-pad")'; echo "private: $GOPRIVATE"`),
			// Reversed, so that no mask hides a leak.
			model.Bash(`{ env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; npm config list; } 2>&1 | tr '\0' '\n' | grep -ai -e mirror -e auth | rev`),
			rig.Implements("done", "Adds the package."))),
	})
	w.Env["NPM_LOGIN"] = "factory:" + password
	w.Config.Sandbox.Mirrors.NPM = config.Mirror{URL: registry.URL + "/npm", TokenEnv: "NPM_LOGIN"}
	d := w.NewDaemon()
	goSettings := filepath.Join(d.Home, ".config", "go", "env")
	if err := errors.Join(os.MkdirAll(filepath.Dir(goSettings), 0o700), os.WriteFile(goSettings, []byte("GOPRIVATE=corp.test\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	d.Start()
	issue := w.Label("Pad", "Our login is "+password)
	d.Approve(issue.Number)
	id := fmt.Sprint(d.Await(issue.Number, work.NeedsHuman).ID)
	rig.Contains(t, "the stop", d.Run("show", id), "The npm mirror at", "refuses factory's token", "NPM_LOGIN")
	rig.Equal(t, "runs of the implementer", len(w.Model.Conversations(model.Implement)), 0)

	open.Store(true)
	d.Run("retry", id)
	d.Await(issue.Number, work.PROpen)
	seen := w.Model.Conversations(model.Implement)[0]
	rig.Contains(t, "the install", seen.Results[0].Text, "acme-base is installed", "acme-pad is installed", "private: corp.test")
	rig.Contains(t, "the pull request", w.Repo.Pulls()[0].State().Body, "✅")
	lock := w.PushedFile("package-lock.json")
	rig.Equal(t, "addresses in "+lock, strings.Count(lock, `"`+registry.URL+"/npm/acme-"), strings.Count(lock, "://"))
	rig.Contains(t, "the lockfile", lock, "/acme-pad/-/1.tgz")

	forms := []string{password, base64.StdEncoding.EncodeToString([]byte(w.Env["NPM_LOGIN"]))}
	rig.Lacks(t, "what the model saw and the log", seen.Body+d.Log(), forms...)
	rig.Lacks(t, "the run's processes", reversed(seen.Results[1].Text), forms...)
	rig.Contains(t, "the run's processes", reversed(seen.Results[1].Text), "NODE_EXTRA_CA_CERTS")
	_ = filepath.WalkDir(d.StateDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // the daemon may have deleted it since
			rig.Lacks(t, path, string(content), forms...)
		}
		return nil
	})
}

func TestATokenThatIsRefusedToTheAgentShowsOnTheItem(t *testing.T) {
	t.Parallel()
	registry := privateRegistry(t, func(string) bool { return false })
	w := rig.New(t, rig.Options{Script: rig.Implementing(model.Always(
		model.Bash("curl -fs "+registry.URL+"/npm/acme-pad"), rig.Implements("done", "The package is forbidden.")))})
	w.Env["NPM_LOGIN"] = "factory:expired-" + rand.Text()
	w.Config.Sandbox.Mirrors.NPM = config.Mirror{URL: registry.URL + "/npm", TokenEnv: "NPM_LOGIN"}
	d, issue := w.Serve(), w.Label("Pad", "")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.NeedsHuman)
	rig.Contains(t, "the command line", d.Run("show", fmt.Sprint(it.ID)), "The npm mirror at", "refuses factory's token")
	rig.Contains(t, "the timeline", fmt.Sprint(it.Events), "NPM_LOGIN")
}

func reversed(text string) string {
	letters := []byte(text)
	slices.Reverse(letters)
	return string(letters)
}
