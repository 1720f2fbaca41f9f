package config

import (
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// ProviderSecrets are the credentials of those who sell Claude, other than Anthropic.
// The clouds' own libraries read the rest.
type ProviderSecrets struct {
	AnthropicAuthToken secret.Value // ANTHROPIC_AUTH_TOKEN
	CustomHeaders      secret.Value // ANTHROPIC_CUSTOM_HEADERS
	BedrockToken       secret.Value // AWS_BEARER_TOKEN_BEDROCK
	FoundryKey         secret.Value // ANTHROPIC_FOUNDRY_API_KEY
	FoundryToken       secret.Value // ANTHROPIC_FOUNDRY_AUTH_TOKEN
}

func readProviderSecrets(read, token func(name string) secret.Value) ProviderSecrets {
	return ProviderSecrets{
		AnthropicAuthToken: token("ANTHROPIC_AUTH_TOKEN"), CustomHeaders: read("ANTHROPIC_CUSTOM_HEADERS"),
		BedrockToken: token("AWS_BEARER_TOKEN_BEDROCK"),
		FoundryKey:   token("ANTHROPIC_FOUNDRY_API_KEY"), FoundryToken: token("ANTHROPIC_FOUNDRY_AUTH_TOKEN"),
	}
}

// ofHeaders lists the words in the custom headers' values that may be credentials. Shorter ones are names, such as a team's.
func (s ProviderSecrets) ofHeaders() (all []secret.Value) {
	const shortestToken = 16
	for line := range strings.Lines(s.CustomHeaders.Reveal()) {
		_, value, _ := strings.Cut(line, ":")
		for word := range strings.FieldsSeq(value) {
			if len(word) >= shortestToken {
				all = append(all, secret.New(word))
			}
		}
	}
	return all
}
