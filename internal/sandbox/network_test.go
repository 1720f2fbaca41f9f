package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

// curl asks by whole URL, and tunnel by CONNECT.
const (
	curl   = "curl -fsS "
	tunnel = curl + "--proxytunnel "
)

func networkFixture(t *testing.T, allowHosts ...string) *fixture {
	t.Helper()
	testkit.Program(t, "curl")
	return newFixture(t, Options{Mode: Bubblewrap, AllowHosts: allowHosts})
}

func TestOnlyListedLoopbackPortsAreReachable(t *testing.T) {
	f := networkFixture(t)
	var visits atomic.Int32
	listed := f.internet.local(serve(t, saying("model")))
	other := f.internet.local(serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) })))
	f.spec.Hosts = []string{listed}

	f.prints(t, curl+listed, "model")
	f.prints(t, curl+"--noproxy '' "+listed, "model")
	f.fails(t, curl+other)
	result := f.shell(t, curl+"--noproxy '' "+other+" || "+tunnel+"--noproxy '' "+other)
	if result.ExitCode == 0 || visits.Load() > 0 || !slices.Equal(result.RefusedHosts, []string{other}) {
		t.Errorf("after %d visits to the other server, got %+v", visits.Load(), result)
	}
	f.spec.Hosts = nil
	f.fails(t, curl+listed)
}

func TestProxyDecidesByNameAndAddress(t *testing.T) {
	f := networkFixture(t, "*.corp.example", "exact.example:8443", "crates.io")
	server := serve(t, saying("reached"))
	for _, c := range []struct {
		name, address string
		refused       string
	}{
		{"pypi.org", "203.0.113.1:80", ""},
		{"pypi.org", "203.0.113.1:443", ""},
		{"pypi.org", "203.0.113.1:22", "pypi.org:22"},
		{"rubygems.org", "10.0.0.1:443", "rubygems.org"},
		{"rubygems.org", "[::ffff:127.0.0.1]:443", "rubygems.org"},
		{"crates.io", "10.0.0.2:443", ""},
		{"a.b.corp.example", "10.0.0.3:443", ""},
		{"self.corp.example", "127.0.0.1:443", "self.corp.example"},
		{"corp.example", "203.0.113.2:443", "corp.example"},
		{"evilcorp.example", "203.0.113.2:443", "evilcorp.example"},
		{"exact.example", "10.0.0.4:8443", ""},
		{"exact.example", "10.0.0.4:443", "exact.example"},
	} {
		f.internet.host(c.name, c.address, server)
		target := fmt.Sprintf("http://%s:%d", strings.ToUpper(c.name), netip.MustParseAddrPort(c.address).Port())
		result := f.shell(t, curl+target+"; "+tunnel+target)
		reached := strings.Count(result.Output, "reached")
		if strings.Join(result.RefusedHosts, ",") != c.refused || c.refused == "" && reached != 2 || c.refused != "" && reached != 0 {
			t.Errorf("%s at %s: got %+v", c.name, c.address, result)
		}
	}
	if slices.Contains(f.internet.lookups, "evilcorp.example") {
		t.Error("a name that is not allowed was looked up")
	}
}

func TestProxyDialsTheAddressThatItChecked(t *testing.T) {
	f := networkFixture(t)
	f.internet.host("pypi.org", "203.0.113.1:80", serve(t, saying("checked")))
	f.internet.routes["pypi.org:80"] = serve(t, saying("resolved again")).Listener.Addr().String()
	f.prints(t, curl+"pypi.org; "+tunnel+"pypi.org", "checkedchecked")
}

func TestRefusedHostsAreBoundedAndExplained(t *testing.T) {
	result := networkFixture(t).shell(t, "curl -s 'http://host[1-30].example' http://host1.example")
	if len(result.RefusedHosts) != maxListedHosts || !strings.Contains(result.Output, "sandbox.allow_hosts") {
		t.Errorf("got %+v", result)
	}
}

func TestProxyChainsThroughTheDaemonsOwn(t *testing.T) {
	f := networkFixture(t)
	origin := serve(t, saying("tunnelled"))
	upstream := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
		switch _, password, _ := login.BasicAuth(); {
		case password != madeUpSecret || !strings.HasPrefix(r.Host, "pypi.org"):
			w.WriteHeader(http.StatusProxyAuthRequired)
		case r.Method == http.MethodConnect:
			tunnelTo(t, w, origin)
		default:
			fmt.Fprint(w, "relayed ")
		}
	}))
	f.internet.upstream = &url.URL{Scheme: "http", Host: f.internet.local(upstream), User: url.UserPassword("u", madeUpSecret)}
	f.prints(t, curl+"pypi.org; "+tunnel+"pypi.org", "relayed tunnelled")
	if result := f.shell(t, tunnel+"other.example"); len(result.RefusedHosts) != 1 {
		t.Errorf("got %+v", result)
	}
}

func tunnelTo(t *testing.T, w http.ResponseWriter, origin *httptest.Server) {
	t.Helper()
	server, dialErr := net.Dial("tcp", origin.Listener.Addr().String())
	client, _, err := http.NewResponseController(w).Hijack()
	if dialErr != nil || err != nil {
		t.Error(dialErr, err)
		return
	}
	defer client.Close()
	defer server.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	splice(t.Context(), client, server)
}

func TestServicesKeepTheirNames(t *testing.T) {
	f := networkFixture(t)
	f.internet.host("db.example", "10.0.0.1:5432", serve(t, saying("db ")))
	f.internet.host("replica.example", "10.0.0.2:5432", serve(t, saying("replica ")))
	f.internet.host("10.0.0.3", "10.0.0.3:6379", serve(t, saying("cache")))
	f.spec.Services = []string{"db.example:5432", "replica.example:5432", "10.0.0.3:6379"}
	f.prints(t, curl+"--noproxy '*' db.example:5432 replica.example:5432 127.0.0.1:6379", "db replica cache")

	f.spec.Services = []string{"db.example"}
	_, err := f.Shell(t.Context(), f.spec, "true")
	wantError(t, err, "localhost:5432")
	f.spec.Services = []string{"10.0.0.3:6379", "10.0.0.4:6379"}
	_, err = f.Shell(t.Context(), f.spec, "true")
	wantError(t, err, "another port")
}

func TestLoopbackServicesWork(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			service := strings.Replace(f.internet.local(serve(t, saying("db"))), "127.0.0.1", "localhost", 1)
			f.spec.Services = []string{service}
			f.prints(t, curl+"--ipv4 --noproxy '*' "+service, "db")
		})
	}
}

func TestIsPublic(t *testing.T) {
	for text, want := range map[string]bool{
		"203.0.113.1": true, "2001:db8::1": true, "64:ff9b::203.0.113.1": true,
		"127.0.0.1": false, "10.0.0.1": false, "172.16.0.1": false, "192.168.0.1": false, "169.254.0.1": false,
		"100.64.0.1": false, "0.0.0.0": false, "224.0.0.1": false,
		"::1": false, "::": false, "fd00::1": false, "fe80::1": false, "64:ff9b::10.0.0.1": false,
	} {
		if got := isPublic(netip.MustParseAddr(text)); got != want {
			t.Errorf("isPublic(%s) = %t", text, got)
		}
	}
}

func TestHostRulesRejectWhatIsNoHost(t *testing.T) {
	for _, text := range []string{"", "*", "*.", "a.*.com", "a b", "a/b", "a:0", "a:70000", "a:", "*.10.0.0.1", "a\x1b[0mb"} {
		if rule, ok := parseHostRule(text); ok {
			t.Errorf("%q was taken as %+v", text, rule)
		}
	}
}
