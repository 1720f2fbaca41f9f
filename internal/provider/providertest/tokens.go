package providertest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/golang-jwt/jwt/v5"
)

func (m *Mock) file(content []byte) string {
	path := filepath.Join(m.tb.TempDir(), "credential")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		m.tb.Fatal(err)
	}
	return path
}

// issue gives out a token that is due for renewal at once, and that replaces the one before.
func (m *Mock) issue(w http.ResponseWriter, deserved bool) {
	w.Header().Set("Content-Type", "application/json")
	if !deserved {
		http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
		return
	}
	fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":5}`, m.newSecret())
}

func (m *Mock) vertex() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		m.tb.Fatal(err)
	}
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := jwt.Parse(r.FormValue("assertion"), func(*jwt.Token) (any, error) { return &key.PublicKey, nil })
		m.issue(w, err == nil)
	}))
	m.tb.Cleanup(tokens.Close)
	private := string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
	m.secrets = append(m.secrets, private[100:140])
	account, _ := json.Marshal(map[string]string{
		"type": "service_account", "client_email": "factory@example.test", "private_key": private, "token_uri": tokens.URL,
	})
	const route = `^/v1/projects/acme/locations/europe-west1/publishers/anthropic/models/(.+):(?:streamR|r)awPredict$`
	m.Env = map[string]string{
		"CLAUDE_CODE_USE_VERTEX": "1", "ANTHROPIC_VERTEX_PROJECT_ID": "acme", "CLOUD_ML_REGION": "europe-west1",
		"ANTHROPIC_VERTEX_BASE_URL": m.serve(route, m.hasNewestToken) + "/v1", "GOOGLE_APPLICATION_CREDENTIALS": m.file(account),
	}
}

func (m *Mock) foundry(accepts func(*http.Request, []byte) bool) {
	m.Env = map[string]string{
		"CLAUDE_CODE_USE_FOUNDRY":    "1",
		"ANTHROPIC_FOUNDRY_BASE_URL": m.serve(`^/anthropic/v1/messages(?:/count_tokens)?$`, accepts) + "/anthropic/",
	}
}

func (m *Mock) foundryByKey() {
	key := m.newSecret()
	m.foundry(func(r *http.Request, _ []byte) bool { return r.Header.Get("X-Api-Key") == key })
	m.Env["ANTHROPIC_FOUNDRY_API_KEY"] = key
}

func (m *Mock) foundryByEntra() {
	password := m.newSecret()
	authority := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			m.issue(w, r.FormValue("client_secret") == password)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer":"%s/v2.0","token_endpoint":"%[1]s/token","authorization_endpoint":"%[1]s/authorize"}`, "https://"+r.Host+"/acme")
	}))
	m.tb.Cleanup(authority.Close)
	m.foundry(m.hasNewestToken)
	m.Env["AZURE_AUTHORITY_HOST"], m.Env["AZURE_TENANT_ID"] = authority.URL, "acme"
	m.Env["AZURE_CLIENT_ID"], m.Env["AZURE_CLIENT_SECRET"] = "factory", password
	m.Env["NODE_EXTRA_CA_CERTS"] = m.file(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authority.Certificate().Raw}))
}
