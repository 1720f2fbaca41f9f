package doctor

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// mcpServer reaches a server as an agent would, and lists its tools. It calls none.
func (e *exam) mcpServer(ctx context.Context, name string) Verdict {
	const patience = 30 * time.Second // that of the agents
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	server, try := e.Config.MCPServers[name], e.remoteMCP
	if server.Command != "" {
		try = e.localMCP
	}
	verdict := try(ctx, server)
	verdict.Detail, verdict.Output = name+" "+e.Masker.Mask(verdict.Detail), e.Masker.Mask(verdict.Output)
	if verdict.Status == OK && !e.Config.GivesMCP(name) {
		return warning(verdict.Detail+", but no repository gets them", "name it in a repository's mcp, under per_repo")
	}
	return verdict
}

func (e *exam) remoteMCP(ctx context.Context, server config.MCPServer) Verdict {
	endpoint, err := url.Parse(server.URL)
	if err != nil {
		return failed("has a url that is no web address", "correct it")
	}
	pass, err := e.Gateway.Open(gateway.MCP(endpoint, e.Secrets.Named[server.TokenEnv]), gateway.Terms{})
	if err != nil {
		return failedWith(err, "try again")
	}
	defer pass.Close()
	verdict, err := listTools(ctx, &mcp.StreamableClientTransport{
		Endpoint: pass.URL + gateway.MCPPath, HTTPClient: &http.Client{Transport: presenting(pass.Placeholder)}, DisableStandaloneSSE: true,
	})
	switch failure := pass.Failure(); {
	case err == nil:
		return verdict
	case failure == nil:
		return failed("does not answer as an MCP server: "+err.Error(), "check its url; the server has to speak Streamable HTTP")
	case failure.Status == 0:
		return failed("cannot be reached: "+failure.Message, "check its url and the network")
	case failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden:
		return failed("answered "+statusText(failure.Status), "name in token_env a variable that holds a token which it accepts")
	default:
		return failed("answered "+statusText(failure.Status), "check its url; the server has to speak Streamable HTTP")
	}
}

// presenting sends a pass's placeholder with each request.
type presenting string

func (p presenting) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(p))
	return http.DefaultTransport.RoundTrip(r)
}

func (e *exam) localMCP(ctx context.Context, server config.MCPServer) Verdict {
	if e.spaces.Sandbox == nil || !e.spaces.Sandbox.CanRunCommands() {
		return warning("was not run, and agents do without it", "mend the sandbox first")
	}
	running, stop := context.WithCancel(ctx)
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	complaints, ended := work.Tail{Limit: 2000}, make(chan struct{})
	go func() {
		defer close(ended)
		spec := sandbox.Spec{Path: server.Command, Args: server.Args, Stdin: stdin, Stdout: stdout, Stderr: &complaints}
		if _, err := e.spaces.Sandbox.Run(running, spec); err != nil && running.Err() == nil {
			fmt.Fprint(&complaints, err)
		}
		_, _ = stdin.Close(), stdout.Close() // always nil
	}()
	verdict, err := listTools(ctx, &mcp.IOTransport{Reader: fromServer, Writer: toServer})
	stop()
	_ = fromServer.Close()
	if <-ended; err != nil {
		verdict = failed("does not start in the sandbox: "+err.Error(),
			"check its command and args, and add what it needs to sandbox.read_paths and sandbox.allow_hosts")
		verdict.Output = string(complaints.Bytes())
	}
	return verdict
}

func listTools(ctx context.Context, transport mcp.Transport) (Verdict, error) {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "factory", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return Verdict{}, err
	}
	defer session.Close()
	tools := 0
	for _, err := range session.Tools(ctx, nil) {
		if err != nil {
			return Verdict{}, err
		}
		tools++
	}
	return ok("offers " + work.Count(tools, "tool", "tools")), nil
}
