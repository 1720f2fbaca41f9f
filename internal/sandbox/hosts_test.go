package sandbox

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"testing"
)

func TestHostsThatDoNotAnswerAreToldFromRefusedOnes(t *testing.T) {
	f := networkFixture(t, "*.corp.example")
	f.internet.host("up.corp.example", "203.0.113.1:80", serve(t, saying("up")))
	f.spec.Services = []string{"db.corp.example:5432"}
	result := f.shell(t, "for host in up.corp.example unknown.corp.example unknown.corp.example other.example; do "+curl+"$host; done; "+
		tunnel+"up.corp.example:443; "+curl+"--noproxy '*' db.corp.example:5432")
	if want := []string{"unknown.corp.example", "up.corp.example", "db.corp.example:5432"}; !slices.Equal(result.UnreachableHosts, want) ||
		!slices.Equal(result.RefusedHosts, []string{"other.example"}) {
		t.Errorf("got %+v", result)
	}
}

func TestVet(t *testing.T) {
	f := newFixture(t, Options{Mode: None, AllowHosts: []string{"*.corp.example", "exact.example:8443"}})
	server := serve(t, saying("never asked"))
	for name, address := range map[string]string{
		"public.example": "203.0.113.1", "private.example": "10.0.0.1", "mapped.example": "[::ffff:10.0.0.1]", "pypi.org": "10.0.0.2",
		"git.corp.example": "10.0.0.3", "self.corp.example": "127.0.0.1", "exact.example": "127.0.0.1",
	} {
		f.internet.host(name, address+":443", server)
	}
	refused, unknown := "[] "+ErrPrivateAddress.Error(), "[] no such host"
	for _, c := range []struct{ host, direct, behindProxy string }{
		{"PUBLIC.example.:8443", "[203.0.113.1] <nil>", "[203.0.113.1] <nil>"},
		{"private.example", refused, refused},
		{"mapped.example", refused, refused},
		{"pypi.org", refused, refused},
		{"git.corp.example", "[10.0.0.3] <nil>", "[10.0.0.3] <nil>"},
		{"git.corp.example:8443", refused, refused},
		{"self.corp.example", refused, refused},
		{"exact.example:8443", "[127.0.0.1] <nil>", "[127.0.0.1] <nil>"},
		{"exact.example", refused, refused},
		{"unknown.example", unknown, "[] <nil>"},
		{"0x7f.1", unknown, unknown},
		{"2130706433", unknown, unknown},
	} {
		for upstream, want := range map[*url.URL]string{nil: c.direct, {Host: "proxy.example"}: c.behindProxy} {
			f.internet.upstream = upstream
			if got := fmt.Sprint(f.Vet(t.Context(), &url.URL{Scheme: "https", Host: c.host})); got != want {
				t.Errorf("%s, with the proxy %v: %s, want %s", c.host, upstream, got, want)
			}
		}
	}
}

func TestTheDaemonsProxyIsNotGivenAnAddressInDisguise(t *testing.T) {
	f := newFixture(t, Options{Mode: None})
	f.internet.upstream = &url.URL{Scheme: "http", Host: f.internet.local(serve(t, saying("fetched")))}
	transport, hangUp := f.Transport()
	defer hangUp()
	for host, want := range map[string]bool{"unknown.example": true, "3rdparty": true, "0x7f.1": false, "2130706433": false, "0x7f000001": false} {
		reply, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, "http://"+host, nil))
		if err == nil {
			reply.Body.Close()
		}
		if fetched := err == nil; fetched != want {
			t.Errorf("%s: fetched is %t (%v), want %t", host, fetched, err, want)
		}
	}
}
