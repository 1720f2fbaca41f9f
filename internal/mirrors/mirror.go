// Package mirrors stands between a run and a company's package registries.
//
// Commands use a registry's real URL, so lockfiles and metadata need no rewriting.
// The sandbox hands such requests to a Front, which lets only reads pass and adds the credential.
package mirrors

import (
	"cmp"
	"encoding/base64"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// Kind is a family of package managers. Its value is its key in the config.
type Kind string

// The kinds.
const (
	NPM   Kind = "npm"
	Go    Kind = "go"
	PyPI  Kind = "pypi"
	Maven Kind = "maven"
	Cargo Kind = "cargo"
)

// Mirror is one registry.
type Mirror struct {
	Kind Kind     // empty for a public registry
	URL  *url.URL // without a final slash
	// Token is a token, user:password, or a whole header such as "Bearer x". It may be absent.
	Token    secret.Value
	TokenEnv string
	// KeepPublic is for a registry that does not take the place of the public one.
	KeepPublic bool
	// Scopes, such as @acme, are those of npm that come from this registry.
	Scopes []string
}

// goAlias is what Go is told. It would pass by the proxy for a mirror on loopback, and on
// macOS it takes no certificate from a file. No file of a Go module records the address.
const goAlias = "http://go-mirror.factory.invalid"

// Redirecting returns the public registries that send downloads on to hosts which take anyone's
// uploads. A Front follows them there, so that those hosts can stay closed.
func Redirecting() []Mirror {
	return []Mirror{{URL: mustParse("https://proxy.golang.org")}, {URL: mustParse("https://services.gradle.org")}}
}

// addresses lists the URLs that lead to m: its own, and those of the public registry that it replaces.
// PyPI's is not among them, since its pages differ from an index's and link to files by relative paths.
func (m Mirror) addresses() []*url.URL {
	all := []*url.URL{m.URL}
	if m.Kind == Go {
		all = append(all, mustParse(goAlias))
	}
	if m.KeepPublic {
		return all
	}
	for _, public := range map[Kind][]string{
		NPM:   {"https://registry.npmjs.org", "https://registry.yarnpkg.com"},
		Go:    {"https://proxy.golang.org"},
		Maven: {"https://repo.maven.apache.org/maven2", "https://repo1.maven.org/maven2"},
		Cargo: {"https://index.crates.io"},
	}[m.Kind] {
		all = append(all, mustParse(public))
	}
	return all
}

// Schemes gives each host:port that a Front serves for these mirrors its scheme.
func Schemes(all []Mirror) map[string]string {
	schemes := map[string]string{}
	for _, m := range all {
		for _, address := range m.addresses() {
			schemes[HostPort(address)] = address.Scheme
		}
	}
	return schemes
}

// HostPort is a URL's host with its port, also where that is the default.
func HostPort(u *url.URL) string {
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(u.Hostname()), "."), cmp.Or(u.Port(), DefaultPort(u.Scheme)))
}

// DefaultPort is that of http or https, and empty for any other scheme.
func DefaultPort(scheme string) string {
	return map[string]string{"http": "80", "https": "443"}[scheme]
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && HostPort(a) == HostPort(b) }

// below returns the rest of u's path, still escaped, if u is at or under base.
func below(base, u *url.URL) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(u.EscapedPath(), base.EscapedPath())
	return rest, ok && sameOrigin(base, u) && (rest == "" || rest[0] == '/')
}

// mayLeadUp reports whether some server could read a path as one that leads upwards.
// Tomcat drops what follows a semicolon, and a chain of proxies may unescape twice.
func mayLeadUp(u *url.URL) bool {
	return slices.Contains(strings.Split(u.Path, "/"), "..") ||
		strings.ContainsFunc(u.Path, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`\;%`, r) })
}

// npmAccount matches the reads with which npm's registries show the account, or give out a new token.
var npmAccount = regexp.MustCompile(`(?i)^[/.]*(-[/.]+(whoami|user|v1/(login|done)|npm/)|auth/[/.]*[^-/.])`)

// isAboutAccount reports whether a path under the mirror's URL is about its account, and not about packages.
func (m Mirror) isAboutAccount(rest string) bool {
	const signingKeys = "/-/npm/v1/keys"
	path, _ := url.PathUnescape(rest) // it comes from a URL that was parsed
	return m.Kind == NPM && path != signingKeys && npmAccount.MatchString(path)
}

func (m Mirror) authorization() string {
	token := m.Token.Reveal()
	switch {
	case token == "" || strings.HasPrefix(token, "Bearer ") || strings.HasPrefix(token, "Basic "):
		return token
	case strings.Contains(token, ":"):
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(token))
	case m.Kind == Cargo: // as Cargo itself sends it
		return token
	}
	return "Bearer " + token
}

// Secrets lists the credential, and the parts of it that are secrets by themselves.
func (m Mirror) Secrets() []secret.Value {
	bare := strings.TrimPrefix(m.Token.Reveal(), "Bearer ")
	if encoded, ok := strings.CutPrefix(bare, "Basic "); ok {
		login, _ := base64.StdEncoding.DecodeString(encoded) // if it is not base64, the whole is still masked
		bare = string(login)
	}
	user, password, _ := strings.Cut(bare, ":")
	// Some registries take the token as the user, with no password or a fixed one.
	if password == "x-oauth-basic" {
		password = ""
	}
	return slices.DeleteFunc([]secret.Value{m.Token, secret.New(bare), secret.New(cmp.Or(password, user))}, secret.Value.IsZero)
}

// mustParse is for the URLs that are written in this package.
func mustParse(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil {
		panic(err)
	}
	return u
}
