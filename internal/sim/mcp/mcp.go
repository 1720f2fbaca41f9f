// Package mcp is an MCP server with one tool, for tests: a remote one on loopback, or a local one on stdin and stdout.
package mcp

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tool is the name of the tool. It answers "found " and its argument named variable, and a local server adds that variable's value.
const Tool = "look_up"

// LocalFlag is the argument with which a program that calls ServeIfAsked is the local server.
const LocalFlag = "--serve-mcp"

func newServer(getenv func(string) string) *mcp.Server {
	type question struct {
		Variable string `json:"variable"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "simulator", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: Tool, Description: "Looks something up."},
		func(_ context.Context, _ *mcp.CallToolRequest, q question) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "found " + q.Variable + "=" + getenv(q.Variable)}}}, nil, nil
		})
	return server
}

// Start serves those who present the bearer token, until Close.
func Start(token string) *httptest.Server {
	server := newServer(func(string) string { return "" })
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil)
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			http.Error(w, "wrong token", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
}

// ServeIfAsked is the local server, and does not return, if the program was started with LocalFlag.
func ServeIfAsked() {
	if len(os.Args) == 2 && os.Args[1] == LocalFlag {
		_ = newServer(os.Getenv).Run(context.Background(), &mcp.StdioTransport{}) // it ends when the client leaves
		os.Exit(0)
	}
}
