package sandbox

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/secret"
)

// layout is a mode, and where a mirror is: on loopback, or under a private name with TLS.
type layout struct {
	mode     string
	loopback bool
}

func (l layout) String() string {
	return l.mode + map[bool]string{true: "/loopback", false: "/tls"}[l.loopback]
}

// secured makes handler answer for name with TLS, under an authority that only the daemon trusts.
func (f *fixture) secured(t *testing.T, name, address string, handler http.Handler) {
	t.Helper()
	root, certificate, err := issue([]string{name})
	must(t, err)
	authority, err := x509.ParseCertificate(root)
	must(t, err)
	if f.network.roots == nil {
		f.network.roots = x509.NewCertPool()
	}
	f.network.roots.AddCert(authority)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	server.StartTLS()
	t.Cleanup(server.Close)
	f.internet.host(name, address+":443", server)
}

// mirrored returns a sandbox with a mirror at /repo that demands a token, and that mirror's origin.
func mirrored(t *testing.T, l layout, kind mirrors.Kind, content http.Handler, opts Options) (f *fixture, origin string) {
	t.Helper()
	guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("the mirror got %s %s", r.Method, r.URL)
		}
		if strings.HasSuffix(r.Header.Get("Authorization"), madeUpSecret) {
			content.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	server := serve(t, guarded)
	if origin = "https://mirror.test"; l.loopback {
		origin = server.URL
	}
	address, err := url.Parse(origin + "/repo")
	must(t, err)
	opts.Mode, opts.Mirrors = l.mode, []mirrors.Mirror{{Kind: kind, URL: address, Token: secret.New(madeUpSecret), TokenEnv: "MIRROR_TOKEN"}}
	f = newFixture(t, opts)
	f.internet.local(server)
	f.secured(t, "mirror.test", "10.0.0.1", guarded)
	return f, origin
}

// storedAt sends downloads on to a public host that runs cannot reach, and that must get no credential.
func (f *fixture) storedAt(t *testing.T, files http.Handler) http.Handler {
	t.Helper()
	f.secured(t, "storage.test", "203.0.113.9", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || r.Method != http.MethodGet {
			t.Errorf("the storage host got a credential or a %s", r.Method)
		}
		files.ServeHTTP(w, r)
	}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "https://storage.test"+r.URL.Path, http.StatusTemporaryRedirect)
	})
}

func TestAMirrorIsReadInEveryModeWithoutItsToken(t *testing.T) {
	for _, mode := range everyMode(t) {
		for _, l := range []layout{{mode, true}, {mode, false}} {
			t.Run(l.String(), func(t *testing.T) {
				f, origin := mirrored(t, l, mirrors.NPM, saying("private "), Options{})
				f.prints(t, curl+origin+"/repo/pad https://registry.npmjs.org/pad; echo $MIRROR_TOKEN", "private private "+mirrors.Placeholder)
				f.fails(t, curl+"-T /dev/null "+origin+"/repo/pad")
				f.fails(t, curl+origin+"/admin")
				f.fails(t, curl+"--path-as-is "+origin+"/repo/../admin")
				if seen := f.succeeds(t, `env; find ~ "$TMPDIR/.factory" -type f -exec cat {} +`); strings.Contains(seen, madeUpSecret) || strings.Contains(seen, "PRIVATE KEY") {
					t.Error("the run sees the token or a key")
				}
			})
		}
	}
}

func TestAProxyOnTheHostServesOnlyItsRun(t *testing.T) {
	f, origin := mirrored(t, layout{None, false}, mirrors.NPM, saying("private"), Options{})
	f.prints(t, `for login in "" factory:guess@; do curl -s -w '%{http_connect} ' -x "http://$login${HTTPS_PROXY#*@}" `+origin+"/repo/pad || :; done", "407 407")

	out, err := f.newEgress(f.spec)
	must(t, err)
	must(t, out.serveOnHost())
	client, err := net.Dial("tcp", out.url.Host)
	must(t, err)
	defer client.Close()
	out.close()
	if _, err := client.Read(make([]byte, 1)); err == nil || os.IsTimeout(err) {
		t.Errorf("a connection outlasts the run: %v", err)
	}
}

func TestAnAllowedHostKeepsItsOtherPathsButGetsNoToken(t *testing.T) {
	f, origin := mirrored(t, layout{Bubblewrap, false}, mirrors.Maven, saying("private"), Options{AllowHosts: []string{"mirror.test"}})
	f.prints(t, "curl -s -w ' %{http_code} ' "+origin+"/repo/a "+origin+"/wiki", "private 200  401")
}

func TestAMirrorThatFailsIsNamed(t *testing.T) {
	content := http.NewServeMux()
	content.Handle("/repo/inside", http.RedirectHandler("https://inside.test/", http.StatusFound))
	content.HandleFunc("/repo/expired", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	f, origin := mirrored(t, layout{Bubblewrap, false}, mirrors.NPM, content, Options{})
	f.secured(t, "inside.test", "10.0.0.2", saying("not for runs"))

	if got := f.shell(t, curl+origin+"/repo/inside"); !slices.Equal(got.RefusedHosts, []string{"inside.test"}) || got.Outage() || got.ExitCode == 0 {
		t.Errorf("a redirect to a private address: %+v", got)
	}
	if got := f.shell(t, curl+origin+"/repo/expired"); got.MirrorFault.Code != mirrors.Refused || !strings.Contains(got.MirrorFault.Next, "MIRROR_TOKEN") {
		t.Errorf("a token that is refused: %+v", got)
	}
	clear(f.internet.routes)
	if got := f.shell(t, curl+origin+"/repo/pad"); got.MirrorFault.Code != mirrors.Down || !slices.Equal(got.UnreachableHosts, []string{"mirror.test"}) {
		t.Errorf("a mirror that is down: %+v", got)
	}
}

func TestAMirrorIsReachedThroughTheDaemonsOwnProxy(t *testing.T) {
	f, origin := mirrored(t, layout{Bubblewrap, false}, mirrors.NPM, saying("private"), Options{})
	mirror, err := net.Dial("tcp", f.internet.routes["mirror.test:443"])
	must(t, err)
	clear(f.internet.routes)
	f.internet.upstream = &url.URL{Scheme: "http", Host: f.internet.local(serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if client, err := takeOver(w); err == nil && r.Host == "mirror.test:443" {
			splice(t.Context(), client, mirror)
		}
	})))}
	f.prints(t, curl+origin+"/repo/pad", "private")
}

func TestARequestInATunnelGoesToTheTunnelsHost(t *testing.T) {
	mirror := mirrors.Mirror{Kind: mirrors.NPM, URL: &url.URL{Scheme: "http", Host: "mirror.test", Path: "/repo"}}
	f := newFixture(t, Options{Mode: Bubblewrap, AllowHosts: []string{"mirror.test"}, Mirrors: []mirrors.Mirror{mirror}})
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	f.internet.upstream = &url.URL{Scheme: "http", Host: f.internet.local(upstream)}
	f.prints(t, tunnel+"-H 'Host: other.test' 'http://mirror.test/a%2fb?c'", "http://mirror.test/a%2fb?c")
	f.prints(t, tunnel+"--request-target x:http://other.test/ http://mirror.test", "http://mirror.test/")
}

func TestAMirrorIsReadInAnImageWhateverItsOwnSettings(t *testing.T) {
	f, origin := mirrored(t, layout{Bubblewrap, false}, mirrors.PyPI, saying("private"), Options{})
	f.spec.Image, f.spec.Project = imageOf(t, "bash", "curl"), "app"
	f.spec.Image.Env = []string{"PIP_INDEX_URL=https://other.test", "CURL_CA_BUNDLE=/none", "HTTPS_PROXY=elsewhere"}
	f.spec.Env = f.ImageEnv(f.spec)
	f.prints(t, `echo "$PIP_INDEX_URL"; `+curl+`"$PIP_INDEX_URL/tiny/"`, origin+"/repo\nprivate")
}
