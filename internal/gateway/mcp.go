package gateway

import (
	"net/http"
	"net/url"
	"slices"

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
		Headers: []string{"mcp-", "last-event-id"}, Authorize: bearer(token),
	}
}
