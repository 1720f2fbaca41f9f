package provider_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func variables(pairs string) map[string]string {
	env := map[string]string{}
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return env
}

func TestMistakesAreNamed(t *testing.T) {
	providertest.Isolate(t)
	const bedrock, vertex, foundry = "CLAUDE_CODE_USE_BEDROCK=1 ", "CLAUDE_CODE_USE_VERTEX=true ", "CLAUDE_CODE_USE_FOUNDRY=yes "
	const project = vertex + "ANTHROPIC_VERTEX_PROJECT_ID=acme "
	for pairs, want := range map[string]string{
		"CLAUDE_CODE_USE_BEDROCK=0":                           "no Claude credential",
		`CLAUDE_CODE_USE_BEDROCK="1"`:                         "CLAUDE_CODE_USE_BEDROCK is neither on nor off",
		"ANTHROPIC_API_KEY=k ANTHROPIC_BASE_URL=localhost:80": "ANTHROPIC_BASE_URL is not an http or https URL",
		"ANTHROPIC_API_KEY=k ANTHROPIC_CUSTOM_HEADERS=token":  "line 1 of ANTHROPIC_CUSTOM_HEADERS",
		"ANTHROPIC_AUTH_TOKEN=t":                              "without ANTHROPIC_BASE_URL",
		"ANTHROPIC_AUTH_TOKEN=t CLAUDE_CODE_OAUTH_TOKEN=t":    "both ANTHROPIC_AUTH_TOKEN and CLAUDE_CODE_OAUTH_TOKEN",

		`ANTHROPIC_API_KEY=k ANTHROPIC_CUSTOM_HEADERS=A:b\nC:d`: "in place of a line's end",

		bedrock + vertex:                            "both CLAUDE_CODE_USE_BEDROCK and CLAUDE_CODE_USE_VERTEX",
		bedrock:                                     "AWS_REGION is not set",
		bedrock + "AWS_REGION=a.b/":                 "not a name",
		bedrock + "AWS_ACCESS_KEY_ID=id":            "only one of",
		bedrock + "CLAUDE_CODE_SKIP_BEDROCK_AUTH=1": "without ANTHROPIC_BEDROCK_BASE_URL",
		vertex:                             "ANTHROPIC_VERTEX_PROJECT_ID",
		project:                            "CLOUD_ML_REGION is not set",
		project + "CLOUD_ML_REGION=global": "find the Google credential",
		project + "CLOUD_ML_REGION=eu VERTEX_REGION_X=.": "VERTEX_REGION_X",
		foundry: "ANTHROPIC_FOUNDRY_RESOURCE is not set",
		foundry + "ANTHROPIC_FOUNDRY_RESOURCE=a ANTHROPIC_FOUNDRY_BASE_URL=b": "both ANTHROPIC_FOUNDRY_RESOURCE and",
	} {
		_, err := providertest.Select(t, variables(pairs))
		if err == nil {
			t.Errorf("%s is taken", pairs)
		} else if cause, remedy := work.CauseAndRemedy(err); !strings.Contains(cause, want) || remedy == "" {
			t.Errorf("%s: error %q, want one with %q and a remedy", pairs, err, want)
		}
	}
}

func TestEachProviderIsCheckedForFree(t *testing.T) {
	paid := model.Start(model.Always())
	defer paid.Close()
	for kind := range providertest.Mocks {
		t.Run(kind, func(t *testing.T) {
			mock := providertest.StartMock(t, kind, paid.URL)
			chosen := providertest.New(t, mock.Env)
			if err := chosen.Check(t.Context()); err != nil {
				t.Error(err)
			}
			mock.Revoked.Store(true)
			if err := chosen.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "is refused: This credential is not valid") {
				t.Errorf("with a revoked credential: %v", err)
			}
		})
	}
	if len(paid.Requests()) > 0 {
		t.Error("a check reached the model")
	}
}

func TestTokensAreRenewed(t *testing.T) {
	for _, kind := range []string{"Vertex", "Foundry by Entra"} {
		t.Run(kind, func(t *testing.T) {
			mock := providertest.StartMock(t, kind, "")
			chosen, before := providertest.New(t, mock.Env), len(mock.Secrets())
			if err := errors.Join(chosen.Check(t.Context()), chosen.Check(t.Context())); err != nil || len(mock.Secrets()) != before+2 {
				t.Errorf("%d tokens were issued: %v", len(mock.Secrets())-before, err)
			}
		})
	}
}

func TestAMissingCloudCredentialIsNamed(t *testing.T) {
	mock := providertest.StartMock(t, "Bedrock by signature", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", t.TempDir()+"/absent")
	if _, ok := errors.AsType[*gateway.CredentialError](providertest.New(t, mock.Env).Check(t.Context())); !ok {
		t.Error("the check does not say that there is no credential")
	}
}

// A refusal for a wrong signature quotes the request, session token and all.
func TestAQuotedCloudCredentialIsMasked(t *testing.T) {
	for kind := range providertest.Mocks {
		t.Run(kind, func(t *testing.T) {
			echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var quoted strings.Builder
				_ = r.Header.Write(&quoted)
				w.WriteHeader(http.StatusForbidden)
				_ = json.NewEncoder(w).Encode(map[string]string{"message": quoted.String()})
			}))
			defer echo.Close()
			mock := providertest.StartMock(t, kind, "")
			for name := range mock.Env {
				if strings.HasSuffix(name, "_BASE_URL") {
					mock.Env[name] = echo.URL
				}
			}
			if said := providertest.New(t, mock.Env).Check(t.Context()).Error(); strings.Contains(said, "made-up") || !strings.Contains(said, "[secret]") {
				t.Error(said)
			}
		})
	}
}

func TestOnlyAModelsRoutesPassToACloud(t *testing.T) {
	providertest.Isolate(t)
	const models = "/projects/acme/locations/eu/publishers/anthropic/models/"
	arrived := make(chan string, 1)
	cloud := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { arrived <- r.RequestURI }))
	defer cloud.Close()
	for pairs, paths := range map[string]map[string]string{
		"CLAUDE_CODE_USE_BEDROCK=1 CLAUDE_CODE_SKIP_BEDROCK_AUTH=1 AWS_REGION=eu-west-1 ANTHROPIC_BEDROCK_BASE_URL=": {
			"/model/a.b:0/invoke?x=1":         "/base/model/a.b%3A0/invoke",
			"/model/arn:a%2Fb/count-tokens":   "/base/model/arn%3Aa%2Fb/count-tokens",
			"/model/a/converse":               "",
			"/model/a%2F..%2F..%2Fjob/invoke": "",
			"/model/../invoke":                "",
			"/async-invoke":                   "",
		},
		"CLAUDE_CODE_USE_VERTEX=1 CLAUDE_CODE_SKIP_VERTEX_AUTH=1 CLOUD_ML_REGION=eu ANTHROPIC_VERTEX_PROJECT_ID=acme ANTHROPIC_VERTEX_BASE_URL=": {
			models + "m@1:streamRawPredict?alt=x":                         "/base" + models + "m@1:streamRawPredict",
			models + "m:predict":                                          "",
			models + "..%2Fm:rawPredict":                                  "",
			strings.Replace(models, "acme", "other", 1) + "m:rawPredict":  "",
			strings.Replace(models, "eu", "us", 1) + "m:rawPredict":       "",
			strings.Replace(models, "anthropic", "x", 1) + "m:rawPredict": "",
			"/projects/acme/locations/eu/batchPredictionJobs":             "",
		},
	} {
		pass, _, err := providertest.New(t, variables(pairs+cloud.URL+"/base")).Open(gateway.Terms{CapUSD: 1})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(pass.Close)
		for path, want := range paths {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, pass.URL+path, nil)
			request.Header.Set("Authorization", "Bearer "+pass.Placeholder)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			var got string
			if len(arrived) > 0 {
				got = <-arrived
			}
			if got != want {
				t.Errorf("%s went to %q, want %q", path, got, want)
			}
		}
	}
}

func TestCredentialFiles(t *testing.T) {
	t.Parallel()
	e := provider.Environment{Variables: []string{"HOME=/home/a", "GOOGLE_APPLICATION_CREDENTIALS=/opt/key.json"}}
	if files := e.CredentialFiles(); files != nil {
		t.Errorf("without a cloud: %v", files)
	}
	e.Variables = append(e.Variables, "CLAUDE_CODE_USE_VERTEX=1\r")
	if files := e.CredentialFiles(); !slices.Equal(files, []string{"/home/a/.config/gcloud", "/opt/key.json"}) {
		t.Errorf("with Vertex: %v", files)
	}
}

func TestAWrongAddressIsNamed(t *testing.T) {
	t.Parallel()
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in</html>")) })
	for want, server := range map[string]*httptest.Server{
		"answers with a web page; check the network, and ANTHROPIC_BASE_URL":                                httptest.NewServer(page),
		"check ANTHROPIC_BASE_URL if it is set; if that is right, the gateway does not offer /v1/v1/models": httptest.NewServer(http.NotFoundHandler()),
		"NODE_EXTRA_CA_CERTS": httptest.NewTLSServer(page),
	} {
		t.Cleanup(server.Close)
		err := providertest.New(t, variables("ANTHROPIC_AUTH_TOKEN=made-up ANTHROPIC_BASE_URL="+server.URL+"/v1")).Check(t.Context())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}
