package providertest

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

const (
	awsRegion = "eu-west-1"
	awsKeyID  = "MADEUPKEYID"
	// profileARN is how a company tracks its costs on Bedrock. It has colons and a slash, which a signature has to survive.
	profileARN = "arn:aws:bedrock:eu-west-1:000000000000:inference-profile/eu.anthropic.claude-opus-4-6-v1"
)

func (m *Mock) bedrock(accepts func(*http.Request, []byte) bool) {
	m.Env = map[string]string{
		"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_REGION": awsRegion,
		"ANTHROPIC_BEDROCK_BASE_URL": m.serve(`^/model/(.+)/invoke(?:-with-response-stream)?$`, accepts),
	}
}

func (m *Mock) bedrockByToken() {
	m.bedrock(m.hasNewestToken)
	m.Env["AWS_BEARER_TOKEN_BEDROCK"] = m.newSecret()
}

func (m *Mock) bedrockViaGateway() {
	m.bedrock(m.hasNewestToken)
	m.Env["CLAUDE_CODE_SKIP_BEDROCK_AUTH"], m.Env["ANTHROPIC_AUTH_TOKEN"] = "true", m.newSecret()
}

func (m *Mock) bedrockBySignature() {
	key, session := m.newSecret(), m.newSecret()
	m.bedrock(func(r *http.Request, body []byte) bool {
		return r.Header.Get("X-Amz-Security-Token") == session && signedWith(key, r, body)
	})
	m.Env["ANTHROPIC_DEFAULT_SONNET_MODEL"] = profileARN
	m.Env["AWS_SHARED_CREDENTIALS_FILE"] = m.file(fmt.Appendf(nil,
		"[default]\naws_access_key_id = %s\naws_secret_access_key = %s\naws_session_token = %s\n", awsKeyID, key, session))
}

var signature = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=` + awsKeyID + `/(\d{8}/` + awsRegion +
	`/bedrock/aws4_request), SignedHeaders=(\S*\bhost\b\S*), Signature=(\w+)$`)

// signedWith works out Signature Version 4 from what arrived, without the library that made it.
func signedWith(secret string, r *http.Request, body []byte) bool {
	parts := signature.FindStringSubmatch(r.Header.Get("Authorization"))
	if parts == nil {
		return false
	}
	scope, names := parts[1], parts[2]
	r.Header.Set("Host", r.Host)
	var headers strings.Builder
	for name := range strings.SplitSeq(names, ";") {
		fmt.Fprintf(&headers, "%s:%s\n", name, strings.Join(r.Header.Values(name), ","))
	}
	path := strings.NewReplacer("%", "%25", ":", "%3A").Replace(r.RequestURI)
	request := fmt.Appendf(nil, "%s\n%s\n\n%s\n%s\n%x", r.Method, path, &headers, names, sha256.Sum256(body))
	signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", r.Header.Get("X-Amz-Date"), scope, sha256.Sum256(request))

	key := []byte("AWS4" + secret)
	for _, text := range append(strings.Split(scope, "/"), signed) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		key = mac.Sum(nil)
	}
	return fmt.Sprintf("%x", key) == parts[3]
}
