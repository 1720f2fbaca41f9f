package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
)

func (e Environment) bedrock(ctx context.Context, skipAuth bool) (*Provider, error) {
	e.mask("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN")
	if (e.Getenv("AWS_ACCESS_KEY_ID") == "") != (e.Getenv("AWS_SECRET_ACCESS_KEY") == "") {
		return nil, mistake("only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set", "set both, or neither")
	}
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) { t.TLSClientConfig.RootCAs = e.Gateway.Roots })
	account, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithHTTPClient(client),
		awsconfig.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }))
	if err != nil {
		return nil, mistake("read the settings for AWS: "+err.Error(), "check AWS_PROFILE and the files in ~/.aws")
	}
	region := cmp.Or(e.Getenv("AWS_REGION"), account.Region)
	if err := checkName("AWS_REGION", region, "us-east-1"); err != nil {
		return nil, err
	}
	base, err := e.baseURL("ANTHROPIC_BEDROCK_BASE_URL", e.Getenv("ANTHROPIC_BEDROCK_BASE_URL"),
		cmp.Or(e.Getenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME"), e.Getenv("AWS_ENDPOINT_URL"), "https://bedrock-runtime."+region+".amazonaws.com"))
	if err != nil {
		return nil, err
	}

	var pays payer
	switch token := e.Secrets.BedrockToken; {
	case !token.IsZero():
		pays = bearer("AWS_BEARER_TOKEN_BEDROCK", token)
	case skipAuth:
		pays = e.gatewayToken()
	default:
		const remedy = "set or renew the AWS credential, such as that of AWS_PROFILE, and let it invoke the model on Bedrock"
		pays = payer{"the AWS credential", remedy, e.signingFor(account.Credentials, region)}
	}
	p := newProvider(pays, bedrockRoute(base), func(pass *gateway.Pass) []string {
		return []string{
			"CLAUDE_CODE_USE_BEDROCK=1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH=1", "ANTHROPIC_AUTH_TOKEN=" + pass.Placeholder,
			"ANTHROPIC_BEDROCK_BASE_URL=" + pass.URL, "AWS_REGION=" + region,
			// Claude Code also looks for a list of models, and does well without it.
			"AWS_ENDPOINT_URL=" + pass.URL, "AWS_EC2_METADATA_DISABLED=true",
		}
	})
	p.settings = e.passOn("ANTHROPIC_BEDROCK_REGION_PREFIX")
	model := cmp.Or(e.Getenv("ANTHROPIC_DEFAULT_SONNET_MODEL"), "anthropic.claude-sonnet-4-5-20250929-v1:0")
	p.probe = probe{method: http.MethodPost, url: bedrockURL(base, model, "invoke"), reach: "AWS_REGION or ANTHROPIC_BEDROCK_BASE_URL"}
	return p, nil
}

func (e Environment) signingFor(source aws.CredentialsProvider, region string) authorizer {
	signer := v4.NewSigner()
	return func(r *http.Request, body []byte) error {
		key, err := source.Retrieve(r.Context())
		if err != nil {
			return err
		}
		e.Gateway.Masker.AddUntil(secret.New(key.SecretAccessKey), afterUse(key.Expires))
		e.Gateway.Masker.AddUntil(secret.New(key.SessionToken), afterUse(key.Expires))
		hash := sha256.Sum256(body)
		return signer.SignHTTP(r.Context(), key, r, hex.EncodeToString(hash[:]), "bedrock", region, time.Now())
	}
}

// bedrockPath takes a model's id or an ARN, which has slashes, and no step of a path that is only dots.
var bedrockPath = regexp.MustCompile(`^/model/(\w[\w.:-]*(?:/\w[\w.:-]*)*)/(invoke|invoke-with-response-stream|count-tokens)$`)

func bedrockRoute(base *url.URL) router {
	return func(r *http.Request, _ []byte) (gateway.Call, bool) {
		parts := bedrockPath.FindStringSubmatch(r.URL.Path)
		if r.Method != http.MethodPost || parts == nil {
			return gateway.Call{}, false
		}
		model, action := parts[1], parts[2]
		call := gateway.Call{URL: bedrockURL(base, model, action)}
		if action != "count-tokens" {
			call.Model = model
		}
		return call, true
	}
}

// bedrockURL escapes colons too, as AWS's own clients do.
func bedrockURL(base *url.URL, model, action string) *url.URL {
	return base.JoinPath("model", url.QueryEscape(model), action)
}
