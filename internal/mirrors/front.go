package mirrors

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/secret"
)

// ErrClosedHost is what a Front's transport returns for a host that the run may not reach.
var ErrClosedHost = errors.New("add it to sandbox.allow_hosts to let commands reach it")

// longSilence is how long a client must have waited for its leaving to count against the mirror. pip waits 15 seconds.
const longSilence = 10 * time.Second

// Front answers one run's requests to its mirrors.
type Front struct {
	mirrors   []Mirror
	transport http.RoundTripper
	secrets   secret.Masker
	longest   int // of the secrets, in any encoding

	mu     sync.Mutex
	faults []failure
}

// failure is a request that met a fault.
type failure struct {
	url string
	Fault
}

// NewFront returns a Front that fetches through transport. Of two mirrors with one address, the first counts.
func NewFront(all []Mirror, transport http.RoundTripper) *Front {
	const widestEscape = len(`\u0000`)
	f := &Front{mirrors: all, transport: transport}
	for _, m := range all {
		f.secrets.Add(m.Secrets()...)
		f.longest = max(f.longest, widestEscape*len(m.Token.Reveal()))
	}
	return f
}

// Serve answers r, whose URL is whole, if it is for a mirror. Otherwise it writes nothing and returns false.
func (f *Front) Serve(w http.ResponseWriter, r *http.Request) bool {
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	m, rest, found := f.mirrorAt(r.URL)
	switch {
	case !found:
		return reads && !mayLeadUp(r.URL) && f.serveListed(w, r)
	case !reads:
		http.Error(w, "factory lets only reads pass to this registry", http.StatusMethodNotAllowed)
	case mayLeadUp(r.URL) || m.isAboutAccount(rest):
		http.Error(w, "factory lets only requests for packages pass to this registry", http.StatusForbidden)
	default:
		f.forward(w, r, m, m.URL.String()+rest)
	}
	return true
}

// mirrorAt returns the mirror whose address is nearest above u.
func (f *Front) mirrorAt(u *url.URL) (nearest Mirror, rest string, found bool) {
	for _, m := range f.mirrors {
		for _, address := range m.addresses() {
			if remainder, ok := below(address, u); ok && (!found || len(remainder) < len(rest)) {
				nearest, rest, found = m, remainder, true
			}
		}
	}
	return nearest, rest, found
}

// serveListed serves a file that lies outside a mirror's URL, if the mirror names it as one of a package's.
func (f *Front) serveListed(w http.ResponseWriter, r *http.Request) bool {
	for _, m := range f.mirrors {
		if !sameOrigin(m.URL, r.URL) {
			continue
		}
		began := time.Now()
		switch listed, err := f.lists(r.Context(), m, r.URL); {
		case err != nil:
			f.fail(w, r, err, began)
			return true
		case listed:
			f.forward(w, r, m, m.URL.Scheme+"://"+m.URL.Host+r.URL.EscapedPath())
			return true
		}
	}
	return false
}

func (f *Front) forward(w http.ResponseWriter, r *http.Request, m Mirror, address string) {
	// Range is left out, since a token that is echoed could be read in pieces.
	header := pick(r.Header, "Accept", "User-Agent", "If-None-Match", "If-Modified-Since")
	if r.Header.Get("Accept-Encoding") == "identity" { // otherwise the transport asks for gzip, and unpacks it
		header.Set("Accept-Encoding", "identity")
	}
	whole := address
	if r.URL.RawQuery != "" {
		whole += "?" + r.URL.RawQuery
	}
	began := time.Now()
	reply, err := f.fetch(r.Context(), m, r.Method, whole, header)
	if err != nil {
		f.fail(w, r, err, began)
		return
	}
	defer reply.Body.Close()
	// Go asks whether a proxy carries the checksum database, and goes there itself only after a 404.
	if m.Kind == Go && strings.HasPrefix(address, m.URL.String()+"/sumdb/") && strings.HasSuffix(address, "/supported") &&
		reply.StatusCode != http.StatusOK {
		http.NotFound(w, r)
		return
	}
	err = f.faultIn(r.Context(), m, reply)
	if err == nil && m.Kind == Cargo && address == m.URL.String()+cargoConfigPath {
		err = askForNoToken(m, reply)
	}
	if err != nil {
		f.fail(w, r, err, began)
		return
	}
	f.forget(r)
	if err := f.pass(w, m, reply); err != nil {
		f.note(r, err, time.Now())
		panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
	}
}

// fail answers in factory's own words, since the cause can name the daemon's proxy.
func (f *Front) fail(w http.ResponseWriter, r *http.Request, err error, began time.Time) {
	f.note(r, err, began)
	status := http.StatusForbidden // a 401 would have clients ask for a password
	if fault, ok := errors.AsType[*Fault](err); ok && fault.Code == Down {
		status = http.StatusBadGateway
	}
	http.Error(w, f.secrets.Mask(err.Error()), status)
}

func (f *Front) note(r *http.Request, err error, began time.Time) {
	const enough = 100
	fault, ok := errors.AsType[*Fault](err)
	if !ok || r.Context().Err() != nil && time.Since(began) < longSilence {
		return
	}
	f.forget(r)
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.faults) < enough {
		f.faults = append(f.faults, failure{r.URL.String(), *fault})
	}
}

// forget drops the fault of an earlier try. One that a client's retry overcame explains no failure.
func (f *Front) forget(r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = slices.DeleteFunc(f.faults, func(earlier failure) bool { return earlier.url == r.URL.String() })
}

// Faults lists what has kept requests from their answers.
func (f *Front) Faults() (faults []Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, failed := range f.faults {
		faults = append(faults, failed.Fault)
	}
	return faults
}

func pick(from http.Header, names ...string) http.Header {
	picked := http.Header{}
	for _, name := range names {
		if value := from.Get(name); value != "" {
			picked.Set(name, value)
		}
	}
	return picked
}
