// Package codex is the harness's driver for Codex. It runs one `codex app-server` process in the
// sandbox, holds one conversation with it over JSON-RPC, and classifies how that ended.
package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// API is where Codex's models are, and how they are paid for.
type API struct {
	base     *url.URL
	upstream gateway.Upstream
}

// NewAPI takes OPENAI_BASE_URL, which may be empty or end in the carriage return of an env file, and OPENAI_API_KEY.
func NewAPI(baseURL string, key secret.Value) (API, error) {
	if key.IsZero() {
		return API{}, work.WithRemedy(errors.New("no credential for Codex"), "set OPENAI_API_KEY")
	}
	base, err := url.Parse(cmp.Or(strings.TrimSpace(baseURL), "https://api.openai.com/v1"))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The value is left out: it may hold a password.
		return API{}, work.WithRemedy(errors.New("OPENAI_BASE_URL is not an http or https URL"), "write one like https://api.openai.com/v1")
	}
	return API{base: base, upstream: gateway.OpenAI(base, key)}, nil
}

// CheckPrice refuses a model that no budget could hold, since Codex reports no cost.
func CheckPrice(model string, prices gateway.Prices) error {
	_, own := prices[model]
	if _, listed := gateway.OpenAIPrice(model); own || listed {
		return nil
	}
	return work.WithRemedy(fmt.Errorf("the model %q has no price, so no budget could hold Codex", model),
		"add its price under `prices`, or choose another model")
}

// Probe asks for the list of models, which is free, and returns the status of the answer.
func (a API) Probe(ctx context.Context, way *gateway.Gateway) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.base.JoinPath("models").String(), nil)
	if err != nil {
		return 0, err
	}
	response, err := way.Send(ctx, a.upstream, request, nil)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// Runner is the harness.Driver for Codex.
type Runner struct {
	host    harness.Host
	command string
	api     API
}

// NewRunner checks that Codex is installed. command is a path, or a name to look up on PATH.
func NewRunner(host harness.Host, command string, api API) (*Runner, error) {
	_, err := CLI.Find(command)
	return &Runner{host: host, command: command, api: api}, err
}

// CheckInstalled is that of harness.Driver.
func (r *Runner) CheckInstalled(ctx context.Context) error {
	return CLI.CheckInstalled(ctx, r.host.Sandbox, r.command)
}

// grace is short, since the gateway knows the cost and Codex saves its conversation as it goes.
const grace = time.Second

// Run is that of harness.Driver.
func (r *Runner) Run(ctx context.Context, q harness.Request) (harness.Result, error) {
	if err := CheckPrice(q.Model, q.Prices); err != nil {
		return harness.Result{Outcome: harness.NoPrice, Message: fmt.Sprintf("Codex was not started, since the model %q has no price.", q.Model)}, nil
	}
	return r.host.Run(ctx, CLI, r.command, q, r.drive)
}

func (r *Runner) drive(process *harness.Process, q harness.Request) (harness.Result, error) {
	c, err := newConversation(q, process, r.host.Sandbox)
	if err != nil {
		return harness.Result{}, err
	}
	if c.pass, err = r.host.Gateway.Open(c.turns.watch(r.api.upstream), process.Terms()); err != nil {
		return harness.Result{}, err
	}
	defer c.pass.Close()
	if err := c.writeSettings(); err != nil {
		return harness.Result{}, err
	}

	c.link = openLink(process.Running)
	held := make(chan ending)
	go func() { held <- c.hold() }()
	end := process.Execute(harness.Program{
		Args: []string{"app-server", "--strict-config"}, Env: []string{"CODEX_HOME=" + q.ConfigDir},
		ReadPaths: append([]string{packageOf(process.Path)}, q.ReadDirs...), Stdin: c.link.stdin, Stdout: c.link.stdout, Grace: grace,
		OnEnv: func(env []string) { c.env = env },
	}, c.pass)
	c.link.close()
	ended := <-held
	if end.Fault != nil && !ended.started {
		return harness.Result{}, end.Fault
	}
	ended.Ending, ended.turns = end, c.turns
	return process.Complete(ended.classify(q, process.Transcript), end), nil
}
