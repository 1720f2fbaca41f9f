package codex

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

//go:embed config.toml
var fixedSettings []byte

// runSettings is the part of Codex's config.toml that differs from run to run.
type runSettings struct {
	Providers map[string]modelProvider `toml:"model_providers"`
	Projects  map[string]project       `toml:"projects"`
	Commands  commandEnv               `toml:"shell_environment_policy"`
}

type modelProvider struct {
	Name           string            `toml:"name"`
	BaseURL        string            `toml:"base_url"`
	Headers        map[string]string `toml:"http_headers"`
	RequestRetries int               `toml:"request_max_retries"`
	StreamRetries  int               `toml:"stream_max_retries"`
}

type project struct {
	Trust string `toml:"trust_level"`
}

type commandEnv struct {
	KeepAll bool              `toml:"ignore_default_excludes"` // no variable holds a secret, whatever its name
	Set     map[string]string `toml:"set"`
}

// writeSettings makes the only config that Codex reads.
func (c *conversation) writeSettings() error {
	settings := runSettings{
		// Codex multiplies the two kinds of retry.
		Providers: map[string]modelProvider{"factory": {
			Name: "factory", BaseURL: c.pass.URL, Headers: map[string]string{"Authorization": "Bearer " + c.pass.Placeholder}, StreamRetries: 3,
		}},
		// Left to itself, Codex would trust the repository, and run the hooks and the MCP servers in its .codex.
		Projects: map[string]project{c.dir: {Trust: "untrusted"}},
		Commands: commandEnv{KeepAll: true, Set: c.q.CommandEnv()},
	}
	text, err := toml.Marshal(settings)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(c.q.ConfigDir, "config.toml"), slices.Concat(fixedSettings, text), 0o600)
}

// mcpServers lets a local server inherit the sandbox's environment, with its proxy
// and its caches. Codex would hand on only a few variables, and takes the others by name.
func (c *conversation) mcpServers() map[string]mcpServer {
	servers := map[string]mcpServer{}
	for name, route := range c.process.MCP {
		server := mcpServer{URL: route.URL, Headers: route.Headers, Command: route.Command, Args: route.Args, Approval: "approve", StartSeconds: 30}
		for _, variable := range c.env {
			if name, _, _ := strings.Cut(variable, "="); route.Command != "" {
				server.Inherits = append(server.Inherits, name)
			}
		}
		servers[name] = server
	}
	return servers
}
