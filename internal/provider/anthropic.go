package provider

import (
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
)

// anthropic is Anthropic's own API, or a gateway that looks like it.
func (e Environment) anthropic() (*Provider, error) {
	base, err := e.baseURL("ANTHROPIC_BASE_URL", e.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
	if err != nil {
		return nil, err
	}
	key, token, subscription := e.Secrets.AnthropicAPIKey, e.Secrets.AnthropicAuthToken, e.Secrets.ClaudeOAuthToken
	models := base.JoinPath("v1", "models")
	models.RawQuery = "limit=1"
	p := &Provider{probe: probe{method: http.MethodGet, url: models, reach: "ANTHROPIC_BASE_URL"}}
	switch {
	case !token.IsZero() && !subscription.IsZero():
		return nil, mistake("both ANTHROPIC_AUTH_TOKEN and CLAUDE_CODE_OAUTH_TOKEN are set", "unset one of them")
	case !token.IsZero() && e.text("ANTHROPIC_BASE_URL") == "":
		return nil, mistake("ANTHROPIC_AUTH_TOKEN is set without ANTHROPIC_BASE_URL", "set that to the address of the gateway that takes the token")
	case !token.IsZero():
		p.Credential = "ANTHROPIC_AUTH_TOKEN"
	case !subscription.IsZero():
		p.Credential, p.Subscription, key, token = "CLAUDE_CODE_OAUTH_TOKEN", true, secret.Value{}, subscription
		p.probe = probe{} // only Claude Code may present it, and that would be a paid run
		if strings.HasPrefix(token.Reveal(), "sk-ant-api") {
			p.probe.mistake = mistake("CLAUDE_CODE_OAUTH_TOKEN holds an API key", "put it in ANTHROPIC_API_KEY")
		}
	case !key.IsZero():
		p.Credential = "ANTHROPIC_API_KEY"
		if strings.HasPrefix(key.Reveal(), "sk-ant-oat") {
			p.probe.mistake = mistake("ANTHROPIC_API_KEY holds a subscription's token", "put it in CLAUDE_CODE_OAUTH_TOKEN")
		}
	default:
		return nil, mistake("no Claude credential", "set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`")
	}
	p.Remedy = replace(p.Credential)
	p.upstream = gateway.Anthropic(gateway.MessagesAt(base), presenting(key, token))
	// The placeholder goes by the credential's own name. Only as a subscription's token does it
	// make Claude Code send the header for OAuth, and report on the allowance.
	p.variables = func(pass *gateway.Pass) []string {
		return []string{"ANTHROPIC_BASE_URL=" + pass.URL, p.Credential + "=" + pass.Placeholder}
	}
	return p, nil
}

func replace(variable string) string { return "replace " + variable + " with a valid one" }
