// Package provider says who sells Claude to this installation: Anthropic, a company's own gateway
// or a cloud. It reads the variables that Claude Code's users already have, and holds the credential.
package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Environment is what a provider is chosen from.
type Environment struct {
	Secrets *config.Secrets
	Getenv  func(string) string
	Gateway *gateway.Gateway
}

// Provider is the way to Claude. It is safe for concurrent use.
type Provider struct {
	// Credential names what pays, for people.
	Credential string
	// Remedy says what to do when the credential is refused.
	Remedy string
	// Subscription says that dollars are estimates, and that there is an allowance to spare.
	Subscription bool

	gateway  *gateway.Gateway
	upstream gateway.Upstream
	// variables lead Claude Code to a pass.
	variables func(*gateway.Pass) []string
	settings  []string // of Claude Code's, passed on as they are
	probe     probe
}

// authorizer puts a credential into a request.
type authorizer = func(r *http.Request, body []byte) error

// Select reads the variables. It contacts nobody.
func (e Environment) Select(context.Context) (*Provider, error) {
	headers, err := e.customHeaders()
	if err != nil {
		return nil, err
	}
	p, err := e.anthropic()
	if err != nil {
		return nil, err
	}
	authorize := p.upstream.Authorize
	p.upstream.Authorize = func(r *http.Request, body []byte) error {
		addHeaders(r.Header, headers)
		return authorize(r, body)
	}
	p.gateway = e.Gateway
	p.settings = append(p.settings, e.passOn(
		"ANTHROPIC_DEFAULT_HAIKU_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_FABLE_MODEL",
		"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "DISABLE_PROMPT_CACHING",
	)...)
	return p, nil
}

// Open starts a run's pass, and returns the variables with which Claude Code uses it.
func (p *Provider) Open(terms gateway.Terms) (pass *gateway.Pass, env []string, err error) {
	if pass, err = p.gateway.Open(p.upstream, terms); err != nil {
		return nil, nil, err
	}
	return pass, append(p.variables(pass), p.settings...), nil
}

func (e Environment) text(name string) string { return strings.TrimSpace(e.Getenv(name)) }

func (e Environment) passOn(names ...string) (env []string) {
	for _, name := range names {
		if value := e.text(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// baseURL reads the value of the named variable, or takes the usual address.
func (e Environment) baseURL(name, value, usual string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(strings.TrimSpace(value), usual))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The value is left out: it may hold a password.
		return nil, mistake(name+" is not an http or https URL", "write it like https://gateway.example.com")
	}
	password, _ := u.User.Password()
	e.Gateway.Masker.Add(secret.New(password))
	u.Path = cmp.Or(u.Path, "/")
	return u, nil
}

func (e Environment) customHeaders() (http.Header, error) {
	headers := http.Header{}
	for i, line := range strings.Split(e.Secrets.CustomHeaders.Reveal(), "\n") {
		name, value, found := strings.Cut(line, ":")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case name == "" && !found:
		case !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, mistake(fmt.Sprintf("line %d of ANTHROPIC_CUSTOM_HEADERS is not a header", i+1), "write one `Name: value` on each line")
		default:
			headers.Add(name, value)
		}
	}
	return headers, nil
}

// addHeaders lets the operator's headers replace Claude Code's, but for the list of features that it relies on.
func addHeaders(to, custom http.Header) {
	const features = "Anthropic-Beta"
	own := to.Get(features)
	if maps.Copy(to, custom); own != "" && custom.Get(features) != "" {
		to.Set(features, own+","+strings.Join(custom.Values(features), ","))
	}
}

// presenting sends a fixed key, a fixed bearer token, both or neither.
func presenting(key, token secret.Value) authorizer {
	return func(r *http.Request, _ []byte) error {
		if !key.IsZero() {
			r.Header.Set("X-Api-Key", key.Reveal())
		}
		if !token.IsZero() {
			r.Header.Set("Authorization", "Bearer "+token.Reveal())
		}
		return nil
	}
}

func mistake(cause, remedy string) error { return work.WithRemedy(errors.New(cause), remedy) }
