package provider

import (
	"net/http"
	"strings"

	"github.com/atelier-works/factory/internal/gateway"
)

// anthropic is Anthropic's own API, or a gateway that looks like it.
func (e Environment) anthropic() (*Provider, error) {
	base, err := e.baseURL("ANTHROPIC_BASE_URL", e.Getenv("ANTHROPIC_BASE_URL"), "https://api.anthropic.com")
	if err != nil {
		return nil, err
	}
	key, token, subscription := e.Secrets.AnthropicAPIKey, e.Secrets.AnthropicAuthToken, e.Secrets.ClaudeOAuthToken
	var pays payer
	var mixedUp error
	switch {
	case !token.IsZero() && !subscription.IsZero():
		return nil, mistake("both ANTHROPIC_AUTH_TOKEN and CLAUDE_CODE_OAUTH_TOKEN are set", "unset one of them")
	case !token.IsZero() && e.Getenv("ANTHROPIC_BASE_URL") == "":
		return nil, mistake("ANTHROPIC_AUTH_TOKEN is set without ANTHROPIC_BASE_URL", "set that to the address of the gateway that takes the token")
	case !token.IsZero():
		pays = fixed("ANTHROPIC_AUTH_TOKEN", key, token)
	case !subscription.IsZero():
		if pays = bearer("CLAUDE_CODE_OAUTH_TOKEN", subscription); strings.HasPrefix(subscription.Reveal(), "sk-ant-api") {
			mixedUp = mistake("CLAUDE_CODE_OAUTH_TOKEN holds an API key", "put it in ANTHROPIC_API_KEY")
		}
	case !key.IsZero():
		if pays = apiKey("ANTHROPIC_API_KEY", key); strings.HasPrefix(key.Reveal(), "sk-ant-oat") {
			mixedUp = mistake("ANTHROPIC_API_KEY holds a subscription's token", "put it in CLAUDE_CODE_OAUTH_TOKEN")
		}
	default:
		return nil, mistake("no Claude credential", "set ANTHROPIC_API_KEY, or CLAUDE_CODE_OAUTH_TOKEN from `claude setup-token`, "+
			"or ANTHROPIC_AUTH_TOKEN for a gateway, "+
			"or choose a cloud with CLAUDE_CODE_USE_BEDROCK, _VERTEX or _FOUNDRY")
	}
	// The placeholder goes by the credential's own name. Only as a subscription's token does it
	// make Claude Code send the header for OAuth, and report on the allowance.
	p := newProvider(pays, gateway.MessagesAt(base), func(pass *gateway.Pass) []string {
		return []string{"ANTHROPIC_BASE_URL=" + pass.URL, pays.name + "=" + pass.Placeholder}
	})
	p.Subscription, p.probe.mistake = !subscription.IsZero(), mixedUp
	if !p.Subscription { // only Claude Code may present that token, and it would be a paid run
		p.probe.method, p.probe.url, p.probe.reach = http.MethodGet, base.JoinPath("v1/models"), "ANTHROPIC_BASE_URL if it is set"
	}
	return p, nil
}
