package harness

import (
	"fmt"
	"net/url"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// MCPServer is a server whose tools the agent gets: a remote one at URL, or a local Command.
type MCPServer struct {
	Name    string
	URL     string
	Token   secret.Value // the bearer token for URL, if it needs one
	Command string
	Args    []string
}

// MCPRoute is how the agent reaches an MCPServer from inside the sandbox. It holds no secret.
type MCPRoute struct {
	URL     string
	Headers map[string]string
	Command string
	Args    []string
}

// MCPStatus says whether a server's tools were there for a run.
type MCPStatus struct {
	Name string
	// Failure is what to say after naming the server, and empty if the server started.
	Failure string
}

// routeMCP gives each remote server a pass, which adds its token.
func (p *Process) routeMCP(way *gateway.Gateway) error {
	for _, server := range p.q.MCP {
		if server.Command != "" && !p.box.CanRunCommands() {
			p.ReportMCP(server.Name, false, "it is local, and no sandbox works here")
			continue
		}
		route := MCPRoute{Command: server.Command, Args: server.Args}
		if server.Command == "" {
			endpoint, err := url.Parse(server.URL)
			if err != nil {
				return fmt.Errorf("the url of the MCP server %s is not a web address", server.Name)
			}
			pass, err := way.Open(gateway.MCP(endpoint, server.Token), gateway.Terms{Silence: p.q.Timeout})
			if err != nil {
				return err
			}
			p.mcpPasses[server.Name] = pass
			route.URL, route.Headers = pass.URL+gateway.MCPPath, map[string]string{"Authorization": "Bearer " + pass.Placeholder}
		}
		p.MCP[server.Name] = route
	}
	return nil
}

// ReportMCP takes the first word on whether one of the request's servers started, and if not, why.
// Call it from one goroutine, before Complete.
func (p *Process) ReportMCP(name string, started bool, why string) {
	if !p.mcpAwaited[name] {
		return
	}
	delete(p.mcpAwaited, name)
	status := MCPStatus{Name: name}
	if !started {
		if pass := p.mcpPasses[name]; pass != nil && pass.Failure() != nil {
			why = describe(*pass.Failure())
		}
		if why = p.Transcript.Line(why); why != "" {
			why = " " + work.Sentence(why)
		}
		status.Failure = "It did not start." + why
		p.Record(Entry{Kind: EntryNote, Text: "The MCP server " + name + " did not start, so the run goes on without its tools." + why})
	}
	p.mcpStatuses = append(p.mcpStatuses, status)
}

// AwaitsMCP reports whether a server has yet to be reported on.
func (p *Process) AwaitsMCP() bool { return len(p.mcpAwaited) > 0 }

func describe(failure gateway.Failure) string {
	if failure.Status == 0 {
		return failure.Message
	}
	return fmt.Sprintf("it answered %d. %s", failure.Status, failure.Message)
}
