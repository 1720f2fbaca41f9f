package agent

import (
	"context"
	"errors"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/notify"
)

const mcpFailed = "mcp_failed"

// mcpServers looks up those that a place names. The config may have dropped one since the repository's settings were read.
func (a *Agent) mcpServers(names []string) (servers []harness.MCPServer) {
	for _, name := range names {
		if s, listed := a.config().MCPServers[name]; listed {
			servers = append(servers, harness.MCPServer{Name: name, URL: s.URL, Token: a.secrets[s.TokenEnv], Command: s.Command, Args: s.Args})
		}
	}
	return servers
}

// noteMCP keeps a notice for each server that did not start. A fault here must not put a paid reply at risk.
func (a *Agent) noteMCP(ctx context.Context, r *flow.Run, statuses []harness.MCPStatus) {
	for _, status := range statuses {
		var err error
		if status.Failure == "" {
			err = a.notifier.ClearNow(ctx, mcpFailed, status.Name, "The MCP server "+status.Name+" starts again")
		} else {
			err = a.notifier.RaiseNow(ctx, notify.Notice{
				Code: mcpFailed, Subject: status.Name, Title: "Agents work without the MCP server " + status.Name,
				Message: status.Failure, Next: "`factory doctor` tries the server, and says how to mend it.",
			})
		}
		if err != nil {
			r.Log.Warn("The state of an MCP server was not stored", "server", status.Name, "error", err)
		}
	}
}

// forgetDroppedMCP clears the notices of servers that no run will try again.
func (a *Agent) forgetDroppedMCP(ctx context.Context) error {
	failing, err := a.db.StandingNoticeSubjects(ctx, mcpFailed)
	for _, name := range failing {
		if !a.config().GivesMCP(name) {
			err = errors.Join(err, a.notifier.ClearNow(ctx, mcpFailed, name, ""))
		}
	}
	return err
}
