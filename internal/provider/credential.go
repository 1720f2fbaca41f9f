package provider

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/atelier-works/factory/internal/secret"
)

// authorizer puts a credential into a request.
type authorizer = func(r *http.Request, body []byte) error

// payer is a credential, with the words for it.
type payer struct {
	name, remedy string
	authorize    authorizer
}

func apiKey(variable string, key secret.Value) payer   { return fixed(variable, key, secret.Value{}) }
func bearer(variable string, token secret.Value) payer { return fixed(variable, secret.Value{}, token) }

// fixed sends a key, a bearer token, both or neither.
func fixed(variable string, key, token secret.Value) payer {
	return payer{variable, "replace " + variable + " with a valid one", func(r *http.Request, _ []byte) error {
		if !key.IsZero() {
			r.Header.Set("X-Api-Key", key.Reveal())
		}
		if !token.IsZero() {
			r.Header.Set("Authorization", "Bearer "+token.Reveal())
		}
		return nil
	}}
}

// gatewayToken serves a company's gateway that signs in to a cloud by itself. It may want no token at all.
func (e Environment) gatewayToken() payer {
	pays := bearer("ANTHROPIC_AUTH_TOKEN", e.Secrets.AnthropicAuthToken)
	if e.Secrets.AnthropicAuthToken.IsZero() {
		pays.name, pays.remedy = "the gateway's own credential", "set ANTHROPIC_AUTH_TOKEN or ANTHROPIC_CUSTOM_HEADERS to what the gateway wants"
	}
	return pays
}

// afterUse is when a token that expires need no longer be masked. Zero means never.
func afterUse(expiry time.Time) time.Time {
	if expiry.IsZero() {
		return expiry
	}
	return expiry.Add(time.Hour) // libraries name a time before the true one
}

// escapedLineEnd is what an env file leaves of two headers, since it has no way to write a second line.
var escapedLineEnd = regexp.MustCompile(`\\n\s*[\w-]+:`)

func (e Environment) customHeaders() (http.Header, error) {
	headers := http.Header{}
	for i, line := range strings.Split(e.Secrets.CustomHeaders.Reveal(), "\n") {
		name, value, found := strings.Cut(line, ":")
		switch name, value = strings.TrimSpace(name), strings.TrimSpace(value); {
		case name == "" && !found:
		case !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value):
			return nil, mistake(fmt.Sprintf("line %d of ANTHROPIC_CUSTOM_HEADERS is not a header", i+1), "write one `Name: value` on each line")
		case escapedLineEnd.MatchString(value):
			return nil, mistake(fmt.Sprintf(`line %d of ANTHROPIC_CUSTOM_HEADERS has \n in place of a line's end`, i+1),
				"write real lines, if need be in a file that ANTHROPIC_CUSTOM_HEADERS_FILE names")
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
