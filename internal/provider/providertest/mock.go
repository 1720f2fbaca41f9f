package providertest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/smithy-go/eventstream"
)

// Mock is a provider on loopback. It checks each request's credential, and lets a scripted model answer.
type Mock struct {
	// Env is the variables of an operator who uses it.
	Env map[string]string
	// Revoked makes it refuse the credential.
	Revoked atomic.Bool

	tb       testing.TB
	modelURL string

	mu      sync.Mutex
	secrets []string // the newest last
}

// Mocks has a way to set up each kind of provider and credential.
var Mocks = map[string]func(*Mock){
	"a gateway":             (*Mock).gateway,
	"Bedrock by signature":  (*Mock).bedrockBySignature,
	"Bedrock by token":      (*Mock).bedrockByToken,
	"Bedrock via a gateway": (*Mock).bedrockViaGateway,
	"Vertex":                (*Mock).vertex,
	"Foundry by key":        (*Mock).foundryByKey,
	"Foundry by Entra":      (*Mock).foundryByEntra,
}

// StartMock also gives the process the mock's variables, since the clouds' libraries read them there.
func StartMock(tb testing.TB, kind, modelURL string) *Mock {
	tb.Helper()
	Isolate(tb)
	m := &Mock{tb: tb, modelURL: modelURL}
	Mocks[kind](m)
	for name, value := range m.Env {
		tb.Setenv(name, value)
	}
	return m
}

// Isolate keeps the clouds' libraries from this machine's credentials and from its metadata service.
func Isolate(tb testing.TB) {
	tb.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(AWS|AZURE|GOOGLE|GCE|IDENTITY|MSI)_`).MatchString(name) {
			tb.Setenv(name, "") // so that it is put back
			_ = os.Unsetenv(name)
		}
	}
	home := tb.TempDir()
	tb.Setenv("HOME", home)
	tb.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	tb.Setenv("GOOGLE_APPLICATION_CREDENTIALS", home+"/absent.json") // with a file named, nothing else is tried
	tb.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
}

// Secrets lists the credentials that it has made up or issued.
func (m *Mock) Secrets() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return append([]string(nil), m.secrets...)
}

func (m *Mock) newSecret() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.secrets = append(m.secrets, "made-up-"+rand.Text())
	return m.secrets[len(m.secrets)-1]
}

func (m *Mock) hasNewestToken(r *http.Request, _ []byte) bool {
	secrets := m.Secrets()
	return r.Header.Get("Authorization") == "Bearer "+secrets[len(secrets)-1]
}

// serve answers the paths that match route. Its group, if it has one, is the model's name.
func (m *Mock) serve(route string, accepts func(*http.Request, []byte) bool) string {
	paths := regexp.MustCompile(route)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch parts := paths.FindStringSubmatch(r.URL.Path); {
		case m.Revoked.Load() || !accepts(r, body):
			http.Error(w, `{"message":"This credential is not valid."}`, http.StatusForbidden)
		case r.URL.Path == "/v1/models":
		case parts == nil:
			m.tb.Errorf("the provider has no route %s", r.URL.Path)
		case string(body) == "{}":
			http.Error(w, `{"message":"messages: Field required"}`, http.StatusBadRequest)
		case len(parts) > 1:
			m.answer(w, r, append([]byte(`{"model":"`+parts[1]+`",`), body[1:]...))
		default:
			m.answer(w, r, body)
		}
	}))
	m.tb.Cleanup(server.Close)
	return server.URL
}

func (m *Mock) answer(w http.ResponseWriter, r *http.Request, body []byte) {
	response, err := http.Post(m.modelURL+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		m.tb.Error(err)
		return
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if !strings.HasSuffix(r.URL.Path, "/invoke-with-response-stream") {
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		_, _ = w.Write(reply)
		return
	}
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for line := range bytes.Lines(reply) {
		if document, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			var frame eventstream.Message
			frame.Payload, _ = json.Marshal(map[string][]byte{"bytes": document})
			frame.Headers.Set(":message-type", eventstream.StringValue("event"))
			frame.Headers.Set(":event-type", eventstream.StringValue("chunk"))
			frame.Headers.Set(":content-type", eventstream.StringValue("application/json"))
			_ = eventstream.NewEncoder().Encode(w, frame)
		}
	}
}

func (m *Mock) gateway() {
	team, token := m.newSecret(), m.newSecret()
	address := m.serve(`^/v1/messages$`, func(r *http.Request, body []byte) bool {
		return m.hasNewestToken(r, body) && r.Header.Get("X-Team-Key") == team && r.Header.Get("X-Team") == "web"
	})
	m.Env = map[string]string{
		"ANTHROPIC_BASE_URL": address, "ANTHROPIC_AUTH_TOKEN": token, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: web\r\n\r\nX-Team-Key: " + team + "\r\n",
	}
}
