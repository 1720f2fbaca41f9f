package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// MCPServer is a server of tools for the agents: a remote one at URL, or a local Command.
type MCPServer struct {
	URL      string   `json:"url,omitzero" format:"endpoint" doc:"The address of a remote server that speaks Streamable HTTP."`
	TokenEnv string   `json:"token_env,omitzero" format:"variable" doc:"The variable that holds its bearer token, which stays with the daemon."`
	Command  string   `json:"command,omitzero" format:"command" doc:"The program of a local server, which runs in the sandbox."`
	Args     []string `json:"args,omitzero" format:"argument" doc:"That program's arguments."`
}

// flaw says what is wrong with a server, and what to do.
func (s MCPServer) flaw() string {
	switch {
	case (s.URL == "") == (s.Command == ""):
		return "a server is either remote or local: give it url, or command"
	case s.URL != "" && len(s.Args) > 0:
		return "args go only with command: remove them"
	case s.Command != "" && s.TokenEnv != "":
		return "a local server runs in the sandbox, where no secret goes: run it elsewhere and give its url, or remove token_env"
	}
	return ""
}

func (d *decoder) checkMCP(cfg *Config) {
	for _, name := range slices.Sorted(maps.Keys(cfg.MCPServers)) {
		if key, flaw := "mcp_servers."+name, cfg.MCPServers[name].flaw(); flaw != "" {
			d.report(d.lines[key], key, "%s", flaw)
		}
	}
	for _, repo := range slices.Sorted(maps.Keys(cfg.PerRepo)) {
		for _, name := range cfg.PerRepo[repo].MCP {
			if _, listed := cfg.MCPServers[name]; !listed {
				key := "per_repo." + repo + ".mcp"
				d.report(d.lines[key], key, "there is no server %s: list it under mcp_servers, or remove it here", quote(name))
			}
		}
	}
}

// parseEndpoint keeps a query and a last slash, since servers tell addresses apart by them.
func parseEndpoint(text string) (string, error) {
	address, err := url.Parse(text)
	if err == nil && address.User != nil {
		return "", errors.New("the URL holds a user or password, and no secret goes in this file: remove it, and use token_env")
	}
	if err != nil || !isWebAddress(address) {
		return "", fmt.Errorf("%s is not a web address: write one like https://example.com/mcp", quote(text))
	}
	return text, nil
}

// GivesMCP reports whether any repository gets a server.
func (c *Config) GivesMCP(name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.PerRepo)), func(o RepoOverrides) bool { return slices.Contains(o.MCP, name) })
}
