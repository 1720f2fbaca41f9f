package provider

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
)

func (e Environment) vertex(ctx context.Context, skipAuth bool) (*Provider, error) {
	project := cmp.Or(e.Getenv("ANTHROPIC_VERTEX_PROJECT_ID"), e.Getenv("GOOGLE_CLOUD_PROJECT"))
	if !regexp.MustCompile(`^\w[\w.:-]*$`).MatchString(project) {
		return nil, mistake("ANTHROPIC_VERTEX_PROJECT_ID does not name a project", "set it to the id of your project on Google Cloud")
	}
	regionVariables := []string{"CLOUD_ML_REGION"}
	for _, variable := range e.Variables {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "VERTEX_REGION_") && e.Getenv(name) != "" {
			regionVariables = append(regionVariables, name)
		}
	}
	bases := map[string]*url.URL{} // by region
	for _, name := range regionVariables {
		region := e.Getenv(name)
		err := checkName(name, region, "global")
		if err == nil {
			bases[region], err = e.baseURL("ANTHROPIC_VERTEX_BASE_URL", e.Getenv("ANTHROPIC_VERTEX_BASE_URL"), vertexAddress(region))
		}
		if err != nil {
			return nil, err
		}
	}

	pays := e.gatewayToken()
	if !skipAuth {
		authorize, err := e.googleTokens(ctx)
		if err != nil {
			return nil, mistake("find the Google credential: "+err.Error(),
				"set GOOGLE_APPLICATION_CREDENTIALS to a key's file, or run `gcloud auth application-default login`")
		}
		pays = payer{"the Google credential", "renew it, and give it the role Vertex AI User in the project", authorize}
	}
	p := newProvider(pays, vertexRoute(project, bases), func(pass *gateway.Pass) []string {
		return []string{
			"CLAUDE_CODE_USE_VERTEX=1", "CLAUDE_CODE_SKIP_VERTEX_AUTH=1", "ANTHROPIC_AUTH_TOKEN=" + pass.Placeholder,
			"ANTHROPIC_VERTEX_BASE_URL=" + pass.URL, "ANTHROPIC_VERTEX_PROJECT_ID=" + project,
		}
	})
	p.settings = e.passOn(regionVariables...)
	region := e.Getenv("CLOUD_ML_REGION")
	p.probe = probe{
		method: http.MethodPost, reach: "CLOUD_ML_REGION or ANTHROPIC_VERTEX_BASE_URL",
		url: bases[region].JoinPath("projects", project, "locations", region, "publishers/anthropic/models", tokenCounter+":rawPredict"),
	}
	return p, nil
}

func vertexAddress(region string) string {
	switch region {
	case "global":
		return "https://aiplatform.googleapis.com/v1"
	case "us", "eu":
		return "https://aiplatform." + region + ".rep.googleapis.com/v1"
	}
	return "https://" + region + "-aiplatform.googleapis.com/v1"
}

func (e Environment) googleTokens(ctx context.Context) (authorizer, error) {
	// The library keeps this context for every renewal, and takes none from the request.
	client := *e.Gateway.Client
	client.Timeout = 20 * time.Second
	ctx = context.WithValue(context.WithoutCancel(ctx), oauth2.HTTPClient, &client)
	account, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, err
	}
	for _, file := range []gjson.Result{gjson.ParseBytes(account.JSON), gjson.GetBytes(account.JSON, "source_credentials")} {
		for _, field := range []string{"private_key", "client_secret", "refresh_token"} {
			e.Gateway.Masker.Add(secret.New(file.Get(field).Str))
		}
	}
	quotaProject := gjson.GetBytes(account.JSON, "quota_project_id").Str
	return func(r *http.Request, _ []byte) error {
		token, err := account.TokenSource.Token()
		if err != nil {
			return err
		}
		e.Gateway.Masker.AddUntil(secret.New(token.AccessToken), afterUse(token.Expiry))
		if token.SetAuthHeader(r); quotaProject != "" {
			r.Header.Set("X-Goog-User-Project", quotaProject)
		}
		return nil
	}, nil
}

// tokenCounter is called like a model, and is free.
const tokenCounter = "count-tokens"

var vertexPath = regexp.MustCompile(`^/projects/([^/]+)/locations/([^/]+)/publishers/anthropic/models/(\w[\w.@-]*):(?:rawPredict|streamRawPredict)$`)

func vertexRoute(project string, bases map[string]*url.URL) router {
	return func(r *http.Request, _ []byte) (gateway.Call, bool) {
		parts := vertexPath.FindStringSubmatch(r.URL.Path)
		if r.Method != http.MethodPost || parts == nil || parts[1] != project || bases[parts[2]] == nil {
			return gateway.Call{}, false
		}
		call := gateway.Call{URL: bases[parts[2]].JoinPath(parts[0])}
		if model := parts[3]; model != tokenCounter {
			call.Model = model
		}
		return call, true
	}
}
