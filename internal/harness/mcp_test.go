package harness_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/sim/mcp"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestMCPServersServeOrAreSaidToHaveFailed(t *testing.T) {
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		const token = "made-up-token-of-the-mcp-server"
		remote := mcp.Start(token)
		defer remote.Close()
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		ask := func(server, variable string) model.Step {
			return model.Tool("mcp__"+server+"__"+mcp.Tool, map[string]string{"variable": variable})
		}
		r := harnesstest.New(t, agent, model.Always(ask("team-docs", "far"), ask("local", "HTTPS_PROXY"), finish))
		r.Access, r.MCP = harness.ReadOnly, []harness.MCPServer{
			{Name: "team-docs", URL: remote.URL, Token: secret.New(token)},
			{Name: "local", Command: self, Args: []string{mcp.LocalFlag}},
			{Name: "locked", URL: remote.URL, Token: secret.New("made-up-and-wrong")},
			{Name: "missing", Command: "no-such-program"},
		}
		for _, r.Resume = range []bool{false, true} {
			result := r.Run(harness.Done)
			// Only in the sandbox does a process have the daemon's proxy.
			wantAll(t, "the results", fmt.Sprint(r.Seen().Results), "found far=", "found HTTPS_PROXY=http://127.")
			var failed []string
			for _, status := range result.MCP {
				if status.Failure != "" {
					failed = append(failed, status.Name)
				}
				if strings.Contains(status.Failure, "The MCP server "+status.Name) {
					t.Errorf("the notice would repeat its title: %s", status.Failure)
				}
			}
			if slices.Sort(failed); len(result.MCP) != 4 || strings.Join(failed, " ") != "locked missing" {
				t.Errorf("statuses %+v", result.MCP)
			}
		}
		wantAll(t, "the transcript", transcriptOf(r), "tool_call|mcp__team-docs__look_up|", "found far=",
			"note|||false|The MCP server missing did not start", "locked did not start, so the run goes on without its tools. It answered 401")
	})
}
