package mirrors

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/atelier-works/factory/internal/secret"
)

const token = "made-up-Token-4711"

// internet answers requests by their URL without any network, and notes each as "URL Authorization".
type internet struct {
	pages map[string]http.HandlerFunc
	asked []string
}

func (n *internet) RoundTrip(r *http.Request) (*http.Response, error) {
	n.asked = append(n.asked, strings.TrimSpace(r.URL.String()+" "+r.Header.Get("Authorization")+r.Header.Get("Range")+r.Referer()))
	if r.URL.Host == "down.test" {
		return nil, errors.New("no route through the-daemons-proxy")
	}
	w := httptest.NewRecorder()
	if page := n.pages[r.URL.String()]; page != nil {
		page(w, r)
	} else {
		w.WriteHeader(http.StatusNotFound)
	}
	reply := w.Result()
	reply.Request, reply.Body = r, io.NopCloser(iotest.OneByteReader(reply.Body))
	return reply, nil
}

func says(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

func answers(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

func leadsTo(address string) http.HandlerFunc {
	return http.RedirectHandler(address, http.StatusFound).ServeHTTP
}

func frontFor(kind Kind, address string, pages map[string]http.HandlerFunc) (*Front, *internet) {
	n := &internet{pages: pages}
	return NewFront([]Mirror{{Kind: kind, URL: mustParse(address), Token: secret.New(token), TokenEnv: "TOKEN"}}, n), n
}

// request returns the status and the body, with 0 for a request that the front left alone, and -1 for one that it broke off.
func request(f *Front, method, address string) (status int, body string) {
	w, r := httptest.NewRecorder(), httptest.NewRequest(method, address, nil)
	r.Header.Set("Authorization", "Bearer the-run's-own")
	r.Header.Set("Range", "bytes=0-3")
	defer func() {
		if recover() != nil {
			status, body = -1, fmt.Sprint(w.Header(), w.Body)
		}
	}()
	if !f.Serve(w, r) {
		return 0, ""
	}
	return w.Code, w.Body.String()
}

func TestOnlyReadsOfPackagesPass(t *testing.T) {
	for asked, want := range map[string]string{
		"GET https://corp.test/npm/@acme%2fpad":           "https://corp.test/npm/@acme%2fpad",
		"HEAD https://CORP.test:443/npm/auth/-/auth.tgz":  "https://corp.test/npm/auth/-/auth.tgz",
		"GET https://registry.yarnpkg.com/pad/-/pad.tgz":  "https://corp.test/npm/pad/-/pad.tgz",
		"PUT https://corp.test/npm/pad":                   "",
		"POST https://registry.npmjs.org/-/v1/login":      "",
		"DELETE https://corp.test/npm/pad":                "",
		"GET https://corp.test/admin":                     "",
		"GET https://corp.test/npm-secret/pad":            "",
		"GET https://corp.test/npm%2fpad":                 "",
		"GET http://corp.test:443/npm/pad":                "",
		"GET https://corp.test/npm/../admin":              "",
		"GET https://corp.test/npm/%2e%2E/admin":          "",
		"GET https://corp.test/npm/a%2f..%2f..%2fadmin":   "",
		"GET https://corp.test/npm/%252e%252e/admin":      "",
		"GET https://corp.test/npm/..;/admin":             "",
		"GET https://corp.test/npm/..%5cadmin":            "",
		"GET https://registry.npmjs.org/../admin":         "",
		"GET https://corp.test/npm/-/npm/v1/tokens":       "",
		"GET https://corp.test/npm//./%2D/whoami":         "",
		"GET https://corp.test/npm/auth/acme":             "",
		"GET https://corp.test/npm/-/user/org.couchdb:me": "",
	} {
		f, n := frontFor(NPM, "https://corp.test/npm", nil)
		method, address, _ := strings.Cut(asked, " ")
		request(f, method, address)
		if want != "" {
			want += " Bearer " + token
		}
		if got := strings.Join(n.asked, "\n"); got != want {
			t.Errorf("%s became %q, want %q", asked, got, want)
		}
	}
}

func TestEachFormOfCredentialIsSentAndKnown(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("aws:"+token))
	for _, c := range []struct {
		kind        Kind
		given, want string
	}{
		{Maven, token, "Bearer " + token}, {Cargo, token, token}, {Cargo, "Bearer " + token, "Bearer " + token},
		{PyPI, "aws:" + token, basic}, {NPM, basic, basic},
		{Go, token + ":x-oauth-basic", "Basic " + base64.StdEncoding.EncodeToString([]byte(token+":x-oauth-basic"))},
	} {
		m := Mirror{Kind: c.kind, Token: secret.New(c.given)}
		if m.authorization() != c.want || !slices.ContainsFunc(m.Secrets(), func(v secret.Value) bool { return v.Reveal() == token }) {
			t.Errorf("%s with %q sends %q", c.kind, c.given, m.authorization())
		}
	}
}

func TestTheCredentialStaysWithTheMirrorsOrigin(t *testing.T) {
	for _, elsewhere := range []string{"https://storage.test/x", "https://cdn.corp.test/x", "https://corp.test:8443/x"} {
		f, n := frontFor(Go, "https://corp.test/go", map[string]http.HandlerFunc{
			"https://corp.test/go/m.zip": leadsTo("/blobs/1"), "https://corp.test/blobs/1": leadsTo(elsewhere),
			elsewhere: leadsTo("https://corp.test/admin"), "https://corp.test/admin": says("the end"),
		})
		want := []string{"https://corp.test/go/m.zip Bearer " + token, "https://corp.test/blobs/1 Bearer " + token, elsewhere, "https://corp.test/admin"}
		if _, body := request(f, "GET", goAlias+"/m.zip"); body != "the end" || !slices.Equal(n.asked, want) {
			t.Errorf("got %q after %q", body, n.asked)
		}
	}
}

func TestATokenIsNeverEchoed(t *testing.T) {
	for name, page := range map[string]http.HandlerFunc{
		"in the body": says(strings.Repeat("x", 500) + token + " and more"),
		"in base64":   says(base64.StdEncoding.EncodeToString([]byte("me:" + token))),
		"in a header": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Etag", token) },
		"in a link":   leadsTo("https://storage.test/?key=" + token),
	} {
		f, n := frontFor(NPM, "https://corp.test", map[string]http.HandlerFunc{"https://corp.test/pad": page})
		status, body := request(f, "GET", "https://corp.test/pad")
		if faults := f.Faults(); status == http.StatusOK || strings.Contains(body, token[:4]) || len(n.asked) != 1 || len(faults) != 1 || faults[0].Code != Unusable {
			t.Errorf("%s: got %d %q and %v", name, status, body, faults)
		}
	}
}

func TestFilesBesideTheIndexPassIfTheMirrorListsThem(t *testing.T) {
	for _, c := range []struct {
		kind                  Kind
		page, listing         string
		listed, beside, other string
	}{
		{
			PyPI, "/my-pkg/", `<a href="../../pypi/+f/1a/My_Pkg-1.0-py3-none-any.whl#sha256=1">`,
			"/pypi/+f/1a/My_Pkg-1.0-py3-none-any.whl.metadata", "/secret/My_Pkg-1.0-py3-none-any.whl", "/secret/other-1.0.tar.gz",
		},
		{
			NPM, "/@acme%2fpad", `{"readme":"https://corp.test/secret/@acme/pad/1","versions":{"1":{"dist":{"tarball":"https://corp.test/download/@acme/pad/1/ab"}}}}`,
			"/download/@acme/pad/1/ab", "/secret/@acme/pad/1", "/secret/other/-/other-1.tgz",
		},
		{Cargo, "/config.json", `{"dl":"https://corp.test/v1/crates"}`, "/v1/crates/pad/1.0.0/download", "/v1/crates/pad/owners", "/v1/me"},
		{Cargo, "/config.json", `{"dl":"https://corp.test/{prefix}/{crate}.crate"}`, "/3/p/pad.crate", "/secret/p/pad.crate", "/v1/me"},
	} {
		f, n := frontFor(c.kind, "https://corp.test/index", map[string]http.HandlerFunc{
			"https://corp.test/index" + c.page: says(c.listing), "https://corp.test" + c.listed: says("the file"),
		})
		if _, body := request(f, "GET", "https://corp.test"+c.listed); body != "the file" || !strings.HasSuffix(n.asked[1], token) {
			t.Errorf("%s: got %q after %q", c.listed, body, n.asked)
		}
		for _, path := range []string{c.beside, c.other} {
			if status, _ := request(f, "GET", "https://corp.test"+path); status != 0 {
				t.Errorf("%s was answered with %d", path, status)
			}
		}
	}
}

func TestWhatEachClientNeeds(t *testing.T) {
	f, _ := frontFor(Cargo, "https://corp.test", map[string]http.HandlerFunc{"https://corp.test/config.json": says(`{"dl":"https://corp.test/dl","auth-required":true}`)})
	if _, body := request(f, "GET", "https://index.crates.io/config.json"); body != `{"dl":"https://corp.test/dl"}` {
		t.Errorf("Cargo is told %s", body)
	}
	f, _ = frontFor(Go, "https://corp.test", map[string]http.HandlerFunc{"https://corp.test/sumdb/sum.golang.org/supported": answers(http.StatusUnauthorized)})
	if status, _ := request(f, "GET", goAlias+"/sumdb/sum.golang.org/supported"); status != http.StatusNotFound || len(f.Faults()) > 0 {
		t.Errorf("Go is told %d of a checksum database that the mirror lacks", status)
	}
	f, _ = frontFor(PyPI, "https://corp.test/simple", map[string]http.HandlerFunc{"https://corp.test/simple/Six": leadsTo("/simple/six/")})
	if status, _ := request(f, "GET", "https://corp.test/simple/Six"); status != http.StatusFound {
		t.Errorf("pip is told %d of a page that has moved", status)
	}
}

func TestAMirrorsFaultIsToldFromAPackages(t *testing.T) {
	for _, c := range []struct {
		pad, wellKnown int
		want           string
	}{
		{404, 200, ""}, {403, 200, ""}, {500, 404, ""},
		{401, 200, Refused}, {403, 403, Refused}, {503, 200, Down}, {429, 200, Down}, {500, 500, Down},
	} {
		f, n := frontFor(NPM, "https://corp.test", map[string]http.HandlerFunc{"https://corp.test/pad": answers(c.pad), "https://corp.test/ms": answers(c.wellKnown)})
		status, _ := request(f, "GET", "https://corp.test/pad")
		if got := append(f.Faults(), Fault{})[0].Code; got != c.want || c.want == "" && status != c.pad {
			t.Errorf("%+v: got %d and %q", c, status, got)
		}
		n.pages["https://corp.test/pad"] = says("at last")
		if request(f, "GET", "https://corp.test/pad"); len(f.Faults()) > 0 {
			t.Errorf("%+v: the fault outlasts a retry that worked", c)
		}
	}
	f, _ := frontFor(NPM, "https://down.test", nil)
	if status, body := request(f, "GET", "https://down.test/pad"); status != http.StatusBadGateway || strings.Contains(body, "the-daemons-proxy") || f.Faults()[0].Code != Down {
		t.Errorf("got %d %q", status, body)
	}
}

func TestATokenThatTheMirrorIgnoresIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		whoami  http.HandlerFunc
		noticed bool
	}{
		"nobody": {says("{}"), true}, "a guest": {says(`{"username":"anonymous"}`), true}, "a user": {says(`{"username":"ci"}`), false},
		"no such route": {answers(404), false}, "a page": {says("<html>"), false}, "elsewhere": {leadsTo("https://down.test/login"), false},
	} {
		f, _ := frontFor(NPM, "https://corp.test", map[string]http.HandlerFunc{"https://corp.test/-/whoami": c.whoami})
		if err := f.CheckLogin(t.Context(), f.mirrors[0]); (err != nil) != c.noticed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestACertificateThatIsNotTrustedIsNoOutage(t *testing.T) {
	server := httptest.NewTLSServer(says("{}"))
	defer server.Close()
	m := Mirror{Kind: NPM, URL: mustParse(server.URL)}
	err := NewFront([]Mirror{m}, &http.Transport{}).Check(t.Context(), m)
	if fault, ok := errors.AsType[*Fault](err); !ok || fault.Code != Unusable || !strings.Contains(fault.Next, "SSL_CERT_FILE") {
		t.Errorf("got %v", err)
	}
}

func TestUvKeepsTheIndexOfItsLockfile(t *testing.T) {
	const mirror = "https://corp.test/simple"
	for locked, want := range map[string]string{publicIndex: publicIndex, mirror + "/": mirror + "/", "https://other.test": mirror} {
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/uv.lock", fmt.Appendf(nil, "[[package]]\nsource = { registry = %q }\n", locked), 0o600); err != nil {
			t.Fatal(err)
		}
		if env := Env([]Mirror{{Kind: PyPI, URL: mustParse(mirror)}}, dir); !slices.Contains(env, "UV_DEFAULT_INDEX="+want) {
			t.Errorf("with a lockfile of %s: %q", locked, env)
		}
	}
}
