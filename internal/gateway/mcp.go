package gateway

import (
	"bufio"
	"cmp"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// MCPPath is where a pass serves an MCP server.
const MCPPath = "/mcp"

// MCP is a remote MCP server, which speaks Streamable HTTP at one address. Nothing else of its host
// can be reached with the token, which may be zero.
func MCP(endpoint *url.URL, token secret.Value) Upstream {
	methods := []string{http.MethodPost, http.MethodGet, http.MethodDelete}
	return Upstream{
		Route: func(r *http.Request, _ []byte) (Call, bool) {
			return Call{URL: endpoint}, r.URL.EscapedPath() == MCPPath && slices.Contains(methods, r.Method)
		},
		Headers: []string{"mcp-", "last-event-id"}, Authorize: bearer(token), Echoes: true,
	}
}

// maskedLines reads a reply without its known secrets. It holds back each line until
// it is whole, since a secret may arrive in two pieces.
type maskedLines struct {
	lines  *bufio.Scanner
	masker *secret.Masker
	line   strings.Reader
}

func maskLines(reply io.Reader, masker *secret.Masker) io.Reader {
	lines := bufio.NewScanner(reply)
	lines.Buffer(nil, MaxRequest) // a longer line could never be passed on to the model
	return &maskedLines{lines: lines, masker: masker}
}

func (m *maskedLines) Read(buffer []byte) (int, error) {
	if m.line.Len() == 0 {
		if !m.lines.Scan() {
			return 0, cmp.Or(m.lines.Err(), io.EOF)
		}
		m.line.Reset(m.masker.Mask(m.lines.Text()) + "\n")
	}
	return m.line.Read(buffer)
}
