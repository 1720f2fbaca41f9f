// Package provider says who sells Claude to this installation: Anthropic, a company's own gateway
// or a cloud. It reads the variables that Claude Code's users already have, and holds the credential.
package provider

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/atelier-works/factory/internal/gateway"
)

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

type router = func(r *http.Request, body []byte) (gateway.Call, bool)

func newProvider(pays payer, route router, variables func(*gateway.Pass) []string) *Provider {
	return &Provider{Credential: pays.name, Remedy: pays.remedy, upstream: gateway.Anthropic(route, pays.authorize), variables: variables}
}

// Select reads the variables. It asks for no token yet.
func (e Environment) Select(ctx context.Context) (*Provider, error) {
	headers, err := e.customHeaders()
	if err != nil {
		return nil, err
	}
	p, err := e.seller(ctx)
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

// cloud is a seller that the variable CLAUDE_CODE_USE_<name> selects.
type cloud struct {
	name  string
	title string
	open  func(e Environment, ctx context.Context, skipAuth bool) (*Provider, error)
	// files are the variables that name where its library reads credentials, and home their usual place.
	files []string
	home  string
}

var clouds = []cloud{
	{"BEDROCK", "Amazon Bedrock", Environment.bedrock, []string{
		"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
	}, ".aws"},
	{"VERTEX", "Google Vertex AI", Environment.vertex, []string{"GOOGLE_APPLICATION_CREDENTIALS"}, ".config/gcloud"},
	{"FOUNDRY", "Microsoft Foundry", Environment.foundry, []string{
		"AZURE_CLIENT_CERTIFICATE_PATH", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CONFIG_DIR",
	}, ".azure"},
}

// chosenCloud is nil if none is selected.
func (e Environment) chosenCloud() (chosen *cloud, _ error) {
	for i, c := range clouds {
		switch on, err := e.isOn("CLAUDE_CODE_USE_" + c.name); {
		case err != nil:
			return nil, err
		case on && chosen != nil:
			return nil, mistake("both CLAUDE_CODE_USE_"+chosen.name+" and CLAUDE_CODE_USE_"+c.name+" are on", "unset one of them")
		case on:
			chosen = &clouds[i]
		}
	}
	return chosen, nil
}

func (e Environment) seller(ctx context.Context) (*Provider, error) {
	c, err := e.chosenCloud()
	if err != nil {
		return nil, err
	} else if c == nil {
		return e.anthropic()
	}
	skip, address := "CLAUDE_CODE_SKIP_"+c.name+"_AUTH", "ANTHROPIC_"+c.name+"_BASE_URL"
	skipAuth, err := e.isOn(skip)
	if err != nil {
		return nil, err
	} else if skipAuth && e.Getenv(address) == "" {
		return nil, mistake(skip+" is on without "+address, "set that to the address of the gateway that signs in for you")
	}
	p, err := c.open(e, ctx, skipAuth)
	if err != nil {
		return nil, err
	}
	p.Credential += " for " + c.title
	return p, nil
}

// CredentialFiles lists where the chosen cloud's library reads credentials, to be kept from the sandbox. It needs only Variables.
func (e Environment) CredentialFiles() (paths []string) {
	c, _ := e.chosenCloud() // Select reports the mistake
	if c == nil {
		return nil
	}
	if home := e.Getenv("HOME"); home != "" {
		paths = append(paths, filepath.Join(home, c.home))
	}
	for _, name := range c.files {
		if path, err := filepath.Abs(e.Getenv(name)); err == nil && e.Getenv(name) != "" {
			paths = append(paths, path)
		}
	}
	return paths
}
