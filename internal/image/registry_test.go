package image

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/sim/registry"
)

var oneFile = registry.Layer{file("a", "1")}

func TestAMissingTagStops(t *testing.T) {
	f := newFixture(t)
	f.push(oneFile)
	f.stops(f.registry.Host+"/acme/ci:2", "image_missing", "Correct `image`")
	f.stops(f.registry.Host+"/acme/ci@sha256:"+strings.Repeat("0", 64), "image_missing")
}

func TestOnlyThisHostsPlatformIsUsed(t *testing.T) {
	f := newFixture(t)
	other := registry.Image{Architecture: "sparc64", Layers: []registry.Layer{{file("other", "")}}}
	for _, images := range [][]registry.Image{{other}, {other, other}} {
		name, err := f.registry.Push("acme/ci:1", images...)
		f.ok(err)
		f.stops(name, "image_unusable", "is not built for linux/")
	}
	name, err := f.registry.Push("acme/ci:1", other, registry.Image{Layers: []registry.Layer{oneFile}, Env: []string{"A=b=c", "BARE", "=x"}})
	f.ok(err)
	if lease := f.holds(name, "a=1"); !slices.Equal(lease.Env, []string{"A=b=c"}) {
		t.Errorf("its ENV is %q", lease.Env)
	}
}

func TestTheOperatorsCredentialsAreUsed(t *testing.T) {
	f := newFixture(t)
	name := f.push(oneFile)
	f.registry.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && password == "made-up":
			fmt.Fprint(w, `{"token": "granted"}`)
		case r.Header.Get("Authorization") == "Bearer granted":
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, r.Host))
			http.Error(w, "not with "+password, http.StatusUnauthorized)
		}
	})
	logIn := func(password string) {
		f.dockerConfig(fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, f.registry.Host, base64.StdEncoding.EncodeToString([]byte("me:"+password))))
	}
	f.stops(name, "image_refused", "docker login")
	logIn("outdated")
	if _, err := f.fetch(name); err == nil || strings.Contains(err.Error(), "outdated") {
		t.Errorf("got %v, want a refusal without the password", err)
	}
	f.dockerConfig(`{"credsStore": "made-up"}`)
	f.stops(name, "image_refused", "docker-credential-made-up")

	t.Setenv("PATH", f.docker)
	f.ok(os.WriteFile(f.docker+"/docker-credential-made-up", []byte("#!/bin/sh\n"+`echo '{"Username": "me", "Secret": "made-up"}'`), 0o700))
	f.holds(name, "a=1")
	logIn("made-up")
	f.holds(name, "a=1")
}

func TestARegistryLeadsToNoOtherPrivateAddress(t *testing.T) {
	unlisted := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the server that is not listed was asked for %s", r.URL)
	}))
	defer unlisted.Close()
	host := unlisted.Listener.Addr().String()
	f := newFixture(t)
	name := f.push(oneFile)
	f.stops(host+"/acme/ci:1", "image_not_allowed", "not a well-known registry", "sandbox.allow_hosts")

	f.onLayers(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, unlisted.URL, http.StatusTemporaryRedirect)
	})
	f.stops(name, "image_not_allowed", host)

	byName := strings.Replace(host, "127.0.0.1", "localhost", 1)
	f.registry.Intercept(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, byName))
		w.WriteHeader(http.StatusUnauthorized)
	})
	f.stops(name, "image_not_allowed", byName)

	f.onLayers(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
	})
	f.stops(name, "image_unusable", "redirects")
}

// answerOf returns what a handler would send.
func answerOf(next http.Handler, r *http.Request) []byte {
	recorded := httptest.NewRecorder()
	next.ServeHTTP(recorded, r)
	return recorded.Body.Bytes()
}

func TestARegistryThatIsDownIsWaitedOut(t *testing.T) {
	half := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		whole := answerOf(next, r)
		w.Header().Set("Content-Length", fmt.Sprint(len(whole)))
		_, _ = w.Write(whole[:len(whole)/2])
		_ = http.NewResponseController(w).Flush()
	}
	for fault, intercept := range map[string]registry.Interceptor{
		"hangs": func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() },
		"fails": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusServiceUnavailable)
		},
		"limits": func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusTooManyRequests)
		},
		"breaks off": half,
		"falls silent": func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			half(w, r, next)
			<-r.Context().Done()
		},
	} {
		t.Run(fault, func(t *testing.T) {
			f := newFixture(t)
			name := f.push(oneFile)
			f.patience = 300 * time.Millisecond
			f.onLayers(intercept)
			f.waits(name)
			if fault != "breaks off" && fault != "falls silent" {
				f.registry.Intercept(intercept)
				f.waits(name)
			}
			f.registry.Intercept(nil)
			f.patience = 0
			f.holds(name, "a=1")
		})
	}
}

func TestALayerMustBeWhatItsDigestSays(t *testing.T) {
	f := newFixture(t)
	name := f.push(oneFile)
	f.onLayers(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		const gzipTimestamp = 4 // nothing but the digest covers it
		changed := bytes.Clone(answerOf(next, r))
		changed[gzipTimestamp]++
		_, _ = w.Write(changed)
	})
	f.stops(name, "image_unusable", "checksum")
}
