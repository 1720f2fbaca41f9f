package mirrors

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/atelier-works/factory/internal/work"
)

// The codes of a Fault.
const (
	Down     = "mirror_down"
	Refused  = "mirror_refused"
	Unusable = "mirror_unusable"
	// Empty comes only from Check.
	Empty = "mirror_empty"
	// Anonymous comes only from CheckLogin.
	Anonymous = "mirror_anonymous"
)

// Fault is something wrong with a mirror, which no command can mend.
type Fault struct {
	work.Reason
	Host string
	// Cause is for the operator alone, since it can name the daemon's own proxy. It may be nil.
	Cause error
}

func (f *Fault) Error() string { return f.Text() }

func (m Mirror) fault(code, what, next string) *Fault {
	name := fmt.Sprintf("The %s mirror at %s", m.Kind, m.URL.Host)
	if m.Kind == "" {
		name = "The registry at " + m.URL.Host
	}
	return &Fault{Reason: work.Reason{Code: code, Message: name + " " + what + ".", Next: next}, Host: m.URL.Host}
}

func (m Mirror) key(name string) string { return fmt.Sprintf("`sandbox.mirrors.%s.%s`", m.Kind, name) }

func (m Mirror) down(what string, cause error) *Fault {
	fault := m.fault(Down, what, "See whether it is down, and whether factory's host reaches it.")
	fault.Cause = cause
	return fault
}

func (m Mirror) untrusted(cause error) *Fault {
	fault := m.fault(Unusable, "has a certificate that factory does not trust",
		"Mend the certificate, or add its authority to the host's or to `SSL_CERT_FILE` and restart factory.")
	fault.Cause = cause
	return fault
}

func (m Mirror) refused(status string) *Fault {
	if m.Token.IsZero() {
		return m.fault(Refused, "demands a token ("+status+")", "Name the variable that holds one in "+m.key("token_env")+", and restart factory.")
	}
	return m.fault(Refused, "refuses factory's token ("+status+")", m.renewToken())
}

func (m Mirror) renewToken() string {
	return "Put a valid token, or user:password, in `" + m.TokenEnv + "`, and restart factory."
}

func (m Mirror) unusable(what string) *Fault {
	return m.fault(Unusable, what, "Check the address that the registry is set up to call its own.")
}

func (m Mirror) echoes() *Fault {
	return m.fault(Unusable, "repeats the credential in a reply, which factory withheld",
		"Use a kind of token that the registry does not put into its links, and a password that no package holds.")
}

// faultIn says what a reply shows to be wrong with the mirror as a whole.
func (f *Front) faultIn(ctx context.Context, m Mirror, reply *http.Response) error {
	fault := m.faultOf(reply)
	switch {
	case fault == nil:
		return nil
	case reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusInternalServerError:
		return fault
	case m.Kind == "":
		return nil
	}
	// These two are also the answers for one package that is banned or unknown.
	if fault, ok := errors.AsType[*Fault](f.Check(ctx, m)); ok && fault.Code != Empty {
		return fault
	}
	return nil
}

func (m Mirror) faultOf(reply *http.Response) *Fault {
	code := reply.StatusCode
	status := fmt.Sprintf("%d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusTooManyRequests || code >= http.StatusInternalServerError && code != http.StatusNotImplemented:
		return m.down("answers "+status, nil)
	case code != http.StatusUnauthorized && code != http.StatusForbidden || m.Kind == "":
		return nil
	case !sameOrigin(m.URL, reply.Request.URL):
		return m.unusable("redirects to " + reply.Request.URL.Host + ", which gets no token and answers " + status)
	}
	return m.refused(status)
}

// Check asks a mirror for a well-known package. Its error is a *Fault, or else wraps ErrClosedHost.
func (f *Front) Check(ctx context.Context, m Mirror) error {
	path := map[Kind]string{
		NPM: "/ms", Go: "/golang.org/x/mod/@v/list", PyPI: "/six/", Maven: "/junit/junit/maven-metadata.xml", Cargo: cargoConfigPath,
	}[m.Kind]
	reply, err := f.ask(ctx, m, path, "*/*")
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if fault := m.faultOf(reply); fault != nil {
		return fault
	}
	switch {
	case reply.StatusCode == http.StatusOK:
	case m.Kind == Cargo:
		return m.fault(Empty, "has no "+path, "Correct "+m.key("url")+": it has to be a sparse index.")
	case !m.KeepPublic:
		return m.fault(Empty, "answers, but lacks the public "+path,
			"Correct "+m.key("url")+", or set "+m.key("keep_public")+" if it holds only your own packages.")
	}
	return nil
}

// CheckLogin asks an npm mirror whom it takes factory for. One whose public packages are open
// to all passes Check with any token. Not every registry tells, so only a clear answer counts.
func (f *Front) CheckLogin(ctx context.Context, m Mirror) error {
	if m.Kind != NPM || m.Token.IsZero() {
		return nil
	}
	reply, err := f.ask(ctx, m, "/-/whoami", "application/json")
	if err != nil {
		return nil // some registries send this request on to a page for signing in
	}
	defer reply.Body.Close()
	var account struct{ Username string }
	told := reply.StatusCode == http.StatusOK && json.NewDecoder(io.LimitReader(reply.Body, maxListing)).Decode(&account) == nil
	if told && (account.Username == "" || account.Username == "anonymous") {
		return m.fault(Anonymous, "answers, but does not know factory's token, so private packages may be refused", m.renewToken())
	}
	return nil
}
