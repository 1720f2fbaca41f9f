package gateway

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

func TestAnMCPServerThatEchoesItsTokenIsMasked(t *testing.T) {
	padding := strings.Repeat("x", 32<<10-10) // so that no single read holds the second token
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		send(w, "data: "+token+"\n\n"+padding+token+"\n")
		<-r.Context().Done() // the lines have to arrive while the stream is open
	}))
	t.Cleanup(server.Close)
	masker := new(secret.Masker)
	masker.Add(secret.New(realKey))
	f := &fixture{t: t, Pass: must(must(New(masker)).Open(MCP(must(url.Parse(server.URL)), secret.New(realKey)), Terms{}))}
	t.Cleanup(f.Close)

	response := must(http.DefaultClient.Do(f.request(http.MethodGet, MCPPath, "")))
	defer response.Body.Close()
	lines := bufio.NewReader(response.Body)
	for i, want := range []string{"data: " + secret.Mask, "", padding + secret.Mask} {
		if got := must(lines.ReadString('\n')); got != want+"\n" {
			t.Errorf("line %d ends in %q", i+1, got[max(0, len(got)-40):])
		}
	}
}
