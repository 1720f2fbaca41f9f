package sandbox

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/testkit"
)

// inEachLayout covers both kinds of mirror, and a proxy with a password and without.
func inEachLayout(t *testing.T, test func(*testing.T, layout)) {
	t.Helper()
	for _, l := range []layout{{Bubblewrap, false}, {Landlock, true}} {
		t.Run(l.String(), func(t *testing.T) {
			t.Parallel()
			test(t, l)
		})
	}
}

func TestNpmInstallsFromAMirrorAndLocksItsRealAddress(t *testing.T) {
	testkit.Program(t, "npm")
	pnpm := testkit.Pinned(t, "pnpm")
	inEachLayout(t, func(t *testing.T, l layout) { //nolint:thelper // it is the test
		archive := tarred(t, tree("package/package.json", `{"name":"@acme/pad","version":"1.0.0"}`, "package/index.js", `console.log("installed")`))
		files, sum := tree("repo/@acme/pad/-/pad-1.0.0.tgz", archive), sha512.Sum512([]byte(archive))
		content := http.NewServeMux()
		f, origin := mirrored(t, l, mirrors.NPM, content, Options{ReadPaths: []string{pnpm}})
		tarball := origin + "/repo/@acme/pad/-/pad-1.0.0.tgz"
		content.Handle("/repo/@acme/pad/-/", f.storedAt(t, http.FileServerFS(files)))
		content.Handle("/", saying(fmt.Sprintf(`{"name":"@acme/pad","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"@acme/pad","version":"1.0.0",
			"dist":{"tarball":%q,"integrity":"sha512-%s"}}}}`, tarball, base64.StdEncoding.EncodeToString(sum[:]))))
		write(t, f.spec.Dir+"/package.json", "{}")
		write(t, f.spec.Dir+"/.npmrc", "update-notifier=false\nfetch-retries=0\n"+strings.TrimLeft(origin, "htps:")+"/repo/:_authToken=${MIRROR_TOKEN}\n")

		f.succeeds(t, "npm install @acme/pad")
		f.prints(t, "grep -o 'http[^\"]*' package-lock.json", tarball)
		const afresh, works = `rm -r node_modules "$npm_config_cache"; `, ` >log 2>&1 || cat log; node -e 'require("@acme/pad")'`
		f.prints(t, afresh+"npm ci"+works, "installed")
		// npm is kept from replacing the host, since Yarn does not.
		f.prints(t, "sed -i 's,"+origin+"/repo,https://registry.yarnpkg.com,' package-lock.json; "+afresh+"npm ci --replace-registry-host=never"+works, "installed")
		f.prints(t, afresh+"node "+pnpm+"/bin/pnpm.cjs install"+works+"; grep -c http pnpm-lock.yaml || :", "installed\n0")

		own := &f.fronts.mirrors[0]
		own.KeepPublic, own.Scopes = true, []string{"@acme"}
		f.prints(t, "rm .npmrc; npm config get @acme:registry; node "+pnpm+"/bin/pnpm.cjs config get @acme:registry", origin+"/repo/\n"+origin+"/repo/")
	})
}

func goModule(t *testing.T, prefix string) http.Handler {
	t.Helper()
	const module = "module corp.test/Tiny\n"
	versions := prefix + "corp.test/!tiny/@v/v1.0.0"
	return http.FileServerFS(tree(versions+".info", `{"Version":"v1.0.0"}`, versions+".mod", module,
		versions+".zip", zipped(t, tree("corp.test/Tiny@v1.0.0/go.mod", module, "corp.test/Tiny@v1.0.0/tiny.go", "package tiny\n"))))
}

const downloadsGoModule = `GOTOOLCHAIN=local GONOSUMDB=corp.test go mod download corp.test/Tiny@v1.0.0; cat "$GOMODCACHE"/corp.test/*/tiny.go`

func TestGoInstallsFromAMirror(t *testing.T) {
	testkit.Program(t, "go")
	inEachLayout(t, func(t *testing.T, l layout) { //nolint:thelper // it is the test
		f, _ := mirrored(t, l, mirrors.Go, goModule(t, "repo/"), Options{})
		f.prints(t, downloadsGoModule, "package tiny")
	})
}

func TestGoFollowsItsProxyToAHostThatStaysClosed(t *testing.T) {
	f := networkFixture(t)
	f.secured(t, "proxy.golang.org", "203.0.113.1", f.storedAt(t, goModule(t, "")))
	f.prints(t, "GOPROXY=https://proxy.golang.org "+downloadsGoModule, "package tiny")
	f.fails(t, curl+"-T /dev/null https://proxy.golang.org/upload")
	if result := f.shell(t, curl+"https://storage.test/"); len(result.RefusedHosts) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestPipInstallsFromAMirror(t *testing.T) {
	testkit.Program(t, "pip3")
	inEachLayout(t, func(t *testing.T, l layout) { //nolint:thelper // it is the test
		const wheel = "tiny-1.0-py3-none-any.whl"
		f, _ := mirrored(t, l, mirrors.PyPI, http.FileServerFS(tree(
			"repo/tiny/index.html", `<!DOCTYPE html><a href="../../packages/`+wheel+`">`+wheel+`</a>`, "packages/"+wheel, tinyWheel(t))), Options{})
		f.spec.Env = []string{"PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_BREAK_SYSTEM_PACKAGES=1"}
		f.succeeds(t, "pip3 install --user --retries 0 tiny")
		f.prints(t, "python3 -c 'import tiny'", "installed")
	})
}

// validatesWithMaven needs a parent from a registry, and no plugin.
func (f *fixture) validatesWithMaven(t *testing.T, more string) {
	t.Helper()
	testkit.Program(t, "mvn")
	write(t, f.spec.Dir+"/pom.xml", "<project><modelVersion>4.0.0</modelVersion><parent>"+parentID+"<relativePath/></parent><artifactId>app</artifactId>"+more+"</project>")
	write(t, f.spec.Dir+"/none.xml", "<settings/>") // in place of this machine's
	f.succeeds(t, `MAVEN_SKIP_RC=1 MAVEN_OPTS="$MAVEN_OPTS -XX:TieredStopAtLevel=1" mvn -B -gs none.xml validate`)
	if !exists(f.spec.Cache + "/maven/repository/" + parentPath) {
		t.Error("the parent is not in the repository's cache")
	}
}

const (
	parentID   = "<groupId>acme</groupId><artifactId>parent</artifactId><version>1</version>"
	parentPath = "acme/parent/1/parent-1.pom"
	parentPOM  = "<project><modelVersion>4.0.0</modelVersion>" + parentID + "<packaging>pom</packaging></project>"
)

func TestMavenInstallsFromAMirror(t *testing.T) {
	inEachLayout(t, func(t *testing.T, l layout) { //nolint:thelper // it is the test
		f, _ := mirrored(t, l, mirrors.Maven, http.FileServerFS(tree("repo/"+parentPath, parentPOM)), Options{})
		f.validatesWithMaven(t, "")
	})
}

// download does what Gradle's wrapper does, with the options that it is given.
const download = `public class Download {
	public static void main(String[] urls) throws Exception {
		for (String url : urls) java.net.URI.create(url).toURL().openStream().transferTo(System.out);
	}
}`

func TestJavaUsesTheProxyAndGradlesDownloadsArrive(t *testing.T) {
	testkit.Program(t, "javac")
	f := networkFixture(t)
	f.secured(t, "services.gradle.org", "203.0.113.1", f.storedAt(t, saying("gradle")))
	write(t, f.spec.Dir+"/Download.java", download)
	f.prints(t, `eval java $GRADLE_OPTS Download.java https://services.gradle.org/distributions/gradle-bin.zip`, "gradle")

	f.internet.host("repo.maven.apache.org", "203.0.113.2:80", serve(t, http.FileServerFS(tree(parentPath, parentPOM))))
	f.validatesWithMaven(t, "<repositories><repository><id>central</id><url>http://repo.maven.apache.org</url></repository></repositories>")
}
