package provider

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
)

func (e Environment) foundry(_ context.Context, skipAuth bool) (*Provider, error) {
	resource, address := e.Getenv("ANTHROPIC_FOUNDRY_RESOURCE"), e.Getenv("ANTHROPIC_FOUNDRY_BASE_URL")
	if resource != "" && address != "" {
		return nil, mistake("both ANTHROPIC_FOUNDRY_RESOURCE and ANTHROPIC_FOUNDRY_BASE_URL are set", "unset one of them")
	}
	if err := checkName("ANTHROPIC_FOUNDRY_RESOURCE", resource, "my-resource"); address == "" && err != nil {
		return nil, err
	}
	base, err := e.baseURL("ANTHROPIC_FOUNDRY_BASE_URL", address, "https://"+resource+".services.ai.azure.com/anthropic")
	if err != nil {
		return nil, err
	}

	var pays payer
	switch key, token := e.Secrets.FoundryKey, e.Secrets.FoundryToken; {
	case !token.IsZero():
		pays = bearer("ANTHROPIC_FOUNDRY_AUTH_TOKEN", token)
	case !key.IsZero():
		pays = apiKey("ANTHROPIC_FOUNDRY_API_KEY", key)
	case skipAuth:
		pays = e.gatewayToken()
	default:
		authorize, err := e.azureTokens()
		if err != nil {
			return nil, mistake("find the Azure credential: "+err.Error(), "check the AZURE_ variables, or set ANTHROPIC_FOUNDRY_API_KEY")
		}
		pays = payer{"the Azure credential", "set or renew the Azure credential and let it use the resource, or set ANTHROPIC_FOUNDRY_API_KEY", authorize}
	}
	p := newProvider(pays, gateway.MessagesAt(base), func(pass *gateway.Pass) []string {
		return []string{"CLAUDE_CODE_USE_FOUNDRY=1", "ANTHROPIC_FOUNDRY_BASE_URL=" + pass.URL, "ANTHROPIC_FOUNDRY_API_KEY=" + pass.Placeholder}
	})
	p.probe = probe{method: http.MethodPost, url: base.JoinPath("v1/messages/count_tokens"), reach: "ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL"}
	return p, nil
}

func (e Environment) azureTokens() (authorizer, error) {
	e.mask("AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_PASSWORD", "IDENTITY_HEADER")
	account, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
		ClientOptions: policy.ClientOptions{Transport: e.Gateway.Client},
		// Otherwise Microsoft's public cloud is asked about an authority that the operator has named.
		DisableInstanceDiscovery: e.Getenv("AZURE_AUTHORITY_HOST") != "",
	})
	if err != nil {
		return nil, err
	}
	// The library does not keep the token of every kind of sign-in, and `az` takes a second to print one.
	var kept atomic.Pointer[azcore.AccessToken]
	return func(r *http.Request, _ []byte) error {
		token := kept.Load()
		if token == nil || time.Until(token.ExpiresOn) < time.Minute {
			fresh, err := account.GetToken(r.Context(), policy.TokenRequestOptions{Scopes: []string{"https://cognitiveservices.azure.com/.default"}})
			if err != nil {
				return err
			}
			e.Gateway.Masker.AddUntil(secret.New(fresh.Token), afterUse(fresh.ExpiresOn))
			token = &fresh
			kept.Store(token)
		}
		r.Header.Set("Authorization", "Bearer "+token.Token)
		return nil
	}, nil
}
