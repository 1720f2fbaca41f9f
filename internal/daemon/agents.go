package daemon

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
)

// models is how each agent reaches its models.
type models struct {
	gateway *gateway.Gateway
	claude  *provider.Provider
	codex   codex.API
	// lacks says why an agent has no way there. That stops the start only if the config uses the agent.
	lacks map[work.Agent]error
}

// agentsOf lists the agents that a config uses.
func agentsOf(cfg *config.Config) []work.Agent {
	return slices.DeleteFunc([]work.Agent{work.Claude, work.Codex}, func(name work.Agent) bool { return !cfg.Uses(name) })
}

func (o Options) openProvider(ctx context.Context, way *gateway.Gateway) (*provider.Provider, error) {
	return provider.Environment{Secrets: o.Secrets, Variables: os.Environ(), Gateway: way}.Select(ctx)
}

func (o Options) openCodex() (codex.API, error) {
	return codex.NewAPI(os.Getenv("OPENAI_BASE_URL"), o.Secrets.OpenAIAPIKey)
}

func (d *Daemon) chooseModels(ctx context.Context) (err error) {
	m := &d.models
	if m.gateway, err = gateway.New(d.Masker); err != nil {
		return asSetupError(err)
	}
	m.lacks = map[work.Agent]error{}
	m.claude, m.lacks[work.Claude] = d.openProvider(ctx, m.gateway)
	m.codex, m.lacks[work.Codex] = d.openCodex()
	for _, name := range agentsOf(d.Config) {
		err = cmp.Or(err, m.lacks[name])
	}
	if err := cmp.Or(err, checkPrices(d.Config)); err != nil {
		return asSetupError(err)
	}
	return nil
}

// checkPrices looks only at Codex's model, since Claude Code reports its own cost.
func checkPrices(cfg *config.Config) error {
	if !cfg.Uses(work.Codex) {
		return nil
	}
	return codex.CheckPrice(cfg.Codex.ChosenModel(), agent.Prices(cfg))
}

// driverOf is asked for each task, since a repository's workflow or a reloaded config may name either agent.
func (d *Daemon) driverOf(name work.Agent) (harness.Driver, error) {
	m := d.models
	host := harness.Host{Sandbox: d.sandbox, Gateway: m.gateway, Masker: d.Masker}
	if err := m.lacks[name]; err != nil {
		return nil, err
	}
	if name == work.Codex {
		return codex.NewRunner(host, d.Config.Codex.Command, m.codex)
	}
	return claude.NewRunner(host, d.Config.Claude.Command, m.claude)
}

// openAgents opens the sandbox, and tries in it the agents that the config uses.
func (d *Daemon) openAgents(ctx context.Context) (err error) {
	if d.sandbox, err = d.openSandbox(ctx, d.StateDir.path(tempDir), d.config); err != nil {
		return err
	}
	for _, name := range agentsOf(d.Config) {
		installed, err := d.driverOf(name)
		if err == nil {
			err = installed.CheckInstalled(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkAgents refuses a reloaded config that would stop every item of an agent.
func (d *Daemon) checkAgents(next *config.Config) error {
	for _, name := range agentsOf(next) {
		if _, err := d.driverOf(name); err != nil {
			return fmt.Errorf("%s is not set up: %w; then restart factory", name.Title(), err)
		}
	}
	return checkPrices(next)
}

// onSubscription reports whether Claude is paid for by one.
func (m models) onSubscription() bool { return m.claude != nil && m.claude.Subscription }

func (d *Daemon) announceAgents() {
	if d.Config.Uses(work.Claude) {
		paid := "Claude is paid for with " + d.models.claude.Credential
		if d.models.onSubscription() {
			paid += ", a subscription, so costs are estimates"
		}
		d.Log.Info(paid)
	}
	if d.Config.Uses(work.Codex) {
		d.Log.Info("Codex is paid for with OPENAI_API_KEY")
	}
}

// agentPrograms returns what has to run in a repository's image. An agent that is not installed is reported by its own run.
func agentPrograms(cfg *config.Config) (programs []string) {
	if program, err := claude.CLI.Find(cfg.Claude.Command); err == nil && cfg.Uses(work.Claude) {
		programs = append(programs, program)
	}
	if program, err := codex.CLI.Find(cfg.Codex.Command); err == nil && cfg.Uses(work.Codex) {
		programs = append(programs, program)
	}
	return programs
}
