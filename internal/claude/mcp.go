package claude

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/atelier-works/factory/internal/harness"
)

type wireMCPServer struct {
	Type    string            `json:"type"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
}

// writeMCP writes the list of servers, if there are any, and returns the arguments that allow their tools.
func writeMCP(dir string, routes map[string]harness.MCPRoute) (args []string, err error) {
	if len(routes) == 0 {
		return nil, nil
	}
	path, servers := filepath.Join(dir, "mcp.json"), map[string]wireMCPServer{}
	for _, name := range slices.Sorted(maps.Keys(routes)) {
		route, kind := routes[name], "http"
		if route.Command != "" {
			kind = "stdio"
		}
		servers[name] = wireMCPServer{Type: kind, URL: route.URL, Headers: route.Headers, Command: route.Command, Args: route.Args}
		args = append(args, "--allowedTools", "mcp__"+name)
	}
	text, err := json.Marshal(map[string]map[string]wireMCPServer{"mcpServers": servers})
	if err != nil {
		return nil, err
	}
	return append(args, "--mcp-config", path), os.WriteFile(path, text, 0o600)
}
