package sandbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/atelier-works/factory/internal/testkit"
)

func TestToolchainsUnderTheHomeWork(t *testing.T) {
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			home := t.TempDir()
			for path, script := range map[string]string{
				".pyenv/shims/snake":                  `exec "$PYENV_ROOT/versions/3/bin/snake"`,
				".pyenv/versions/3/bin/snake":         "echo pyenv",
				".cargo/bin/crab":                     `exec "$RUSTUP_HOME/toolchains/stable/crab"`,
				".rustup/toolchains/stable/crab":      "echo rustup",
				".nvm/versions/node/v1/lib/knot":      "echo nvm",
				".nvm/versions/node/v1/bin/other":     "",
				".asdf/shims/shim":                    `exec "$ASDF_DATA_DIR/installs/$(tr ' ' / < ~/.tool-versions)/shim"`,
				".asdf/installs/shim/2/shim":          "echo asdf",
				".local/bin/other":                    "",
				".local/share/pipx/venvs/a/bin/apart": "cat " + home + "/.local/share/pipx/venvs/a/data",
				"sdk/go/bin/gopher":                   "exec " + home + "/sdk/go/pkg/tool/compile",
				"sdk/go/pkg/tool/compile":             "echo go",
			} {
				write(t, home+"/"+path, "#!/bin/sh\n"+script+"\n")
			}
			write(t, home+"/.tool-versions", "shim 2")
			write(t, home+"/.local/share/pipx/venvs/a/data", "pipx\n")
			must(t, os.Symlink("../lib/knot", home+"/.nvm/versions/node/v1/bin/knot"))
			must(t, os.Symlink("../share/pipx/venvs/a/bin/apart", home+"/.local/bin/apart"))
			secrets := []string{
				".cargo/credentials.toml", ".nvm/versions/node/v1/etc/npmrc", ".pyenv/.git/config",
				".local/share/keyrings/login", ".npmrc", "notes",
			}
			for _, path := range secrets {
				write(t, home+"/"+path, madeUpSecret)
			}
			for _, m := range managers() {
				if m.variable != "" {
					t.Setenv(m.variable, "")
				}
			}
			t.Setenv("HOME", home)
			t.Setenv("PATH", strings.ReplaceAll(
				"~:~/.pyenv/shims:~/.cargo/bin:~/.nvm/versions/node/v1/bin:~/.asdf/shims:~/.local/bin:~/sdk/go/bin:",
				"~", home)+os.Getenv("PATH"))

			f := newFixture(t, Options{Mode: mode})
			f.prints(t, "snake; crab; knot; shim; apart; gopher", "pyenv\nrustup\nnvm\nasdf\npipx\ngo")
			for _, path := range secrets {
				f.fails(t, "grep . "+home+"/"+path)
			}
			f.fails(t, "touch "+home+"/.pyenv/shims/planted")
		})
	}
}

// registry serves files as the only registry, and returns its URL. Under
// bubblewrap it takes a built-in name, so that the client has to use the proxy.
func (f *fixture) registry(t *testing.T, name string, files fstest.MapFS) string {
	t.Helper()
	server := serve(t, http.FileServerFS(files))
	if f.Mode() != Bubblewrap {
		return server.URL
	}
	f.internet.host(name, "203.0.113.1:80", server)
	return "http://" + name
}

func tree(pathsAndContents ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i := 0; i < len(pathsAndContents); i += 2 {
		files[pathsAndContents[i]] = &fstest.MapFile{Data: []byte(pathsAndContents[i+1]), Mode: 0o644}
	}
	return files
}

func zipped(t *testing.T, files fstest.MapFS) string {
	t.Helper()
	var buf bytes.Buffer
	archive := zip.NewWriter(&buf)
	for path, file := range files {
		w, err := archive.Create(path)
		must(t, err)
		_, err = w.Write(file.Data)
		must(t, err)
	}
	must(t, archive.Close())
	return buf.String()
}

func tarred(t *testing.T, files fs.FS) string {
	t.Helper()
	var buf bytes.Buffer
	compressed := gzip.NewWriter(&buf)
	archive := tar.NewWriter(compressed)
	must(t, archive.AddFS(files))
	must(t, archive.Close())
	must(t, compressed.Close())
	return buf.String()
}

const suiteWithServer = `package app

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"example.com/tiny"
)

func TestServer(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if reply, err := http.Get(server.URL); err != nil || reply.StatusCode != tiny.NotFound {
		t.Fatal(reply, err)
	}
}
`

func TestGoInstallsAndTests(t *testing.T) {
	// The machine's build cache saves compiling the standard library for each mode.
	found, err := exec.Command(testkit.Program(t, "go"), "env", "GOCACHE").Output()
	must(t, err)
	buildCache := strings.TrimSpace(string(found))
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			const module = "module example.com/tiny\n"
			registry := f.registry(t, "proxy.golang.org", tree(
				"example.com/tiny/@v/v1.0.0.info", `{"Version":"v1.0.0"}`,
				"example.com/tiny/@v/v1.0.0.mod", module,
				"example.com/tiny/@v/v1.0.0.zip", zipped(t, tree(
					"example.com/tiny@v1.0.0/go.mod", module,
					"example.com/tiny@v1.0.0/tiny.go", "package tiny\nconst NotFound = 404\n")),
			))
			write(t, f.spec.Dir+"/go.mod", "module app\ngo 1.21\nrequire example.com/tiny v1.0.0\n")
			write(t, f.spec.Dir+"/app_test.go", suiteWithServer)
			f.spec.WritePaths = []string{buildCache}
			f.spec.Env = []string{"GOPROXY=" + registry, "GOSUMDB=off", "GOTOOLCHAIN=local", "GOCACHE=" + buildCache}
			f.succeeds(t, "go test -mod=mod -vet=off -count=1 .")
			if !exists(f.spec.Cache + "/go-mod/example.com/tiny@v1.0.0") {
				t.Error("the module is not in the repository's cache")
			}
		})
	}
}

func TestNodePackagesAreInstalledAndCached(t *testing.T) {
	pnpm := testkit.Pinned(t, "pnpm")
	testkit.Program(t, "npm")
	for _, mode := range confining(t) {
		for tool, install := range map[string]string{
			"npm":  "npm install --no-audit --no-update-notifier",
			"pnpm": "node " + pnpm + "/bin/pnpm.cjs install --config.update-notifier=false",
		} {
			t.Run(mode+"/"+tool, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, Options{Mode: mode, ReadPaths: []string{pnpm}})
				f.spec.Project = "app"
				archive := tarred(t, tree(
					"package/package.json", `{"name":"tiny","version":"1.0.0"}`,
					"package/index.js", `console.log("installed")`))
				files, sum := tree("tiny.tgz", archive), sha512.Sum512([]byte(archive))
				registry := f.registry(t, "registry.npmjs.org", files)
				files["tiny"] = &fstest.MapFile{Data: []byte(`{"name":"tiny","dist-tags":{"latest":"1.0.0"},"versions":
				{"1.0.0":{"name":"tiny","version":"1.0.0","dist":{"tarball":"` + registry + `/tiny.tgz",
				"integrity":"sha512-` + base64.StdEncoding.EncodeToString(sum[:]) + `"}}}}`)}
				for _, option := range []string{"", "--offline"} {
					f.spec.Dir, f.spec.Home = t.TempDir(), t.TempDir()
					write(t, f.spec.Dir+"/package.json", `{"dependencies":{"tiny":"1.0.0"}}`)
					f.prints(t, install+" --registry "+registry+" "+option+` >log || cat log; node -e 'require("tiny")'`, "installed")
				}
			})
		}
	}
}

func tinyWheel(t *testing.T) string {
	t.Helper()
	return zipped(t, tree(
		"tiny.py", `print("installed")`,
		"tiny-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
		"tiny-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"tiny-1.0.dist-info/RECORD", ""))
}

func TestPipInstalls(t *testing.T) {
	testkit.Program(t, "pip3")
	for _, mode := range confining(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			const wheel = "tiny-1.0-py3-none-any.whl"
			registry := f.registry(t, "pypi.org", tree(
				"simple/tiny/index.html", `<!DOCTYPE html><a href="/`+wheel+`">`+wheel+`</a>`,
				wheel, tinyWheel(t),
			))
			f.spec.Env = []string{
				"PIP_INDEX_URL=" + registry + "/simple",
				"PIP_TRUSTED_HOST=pypi.org", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_BREAK_SYSTEM_PACKAGES=1",
			}
			f.succeeds(t, "pip3 install --user tiny")
			f.prints(t, "python3 -c 'import tiny'", "installed")
		})
	}
}
