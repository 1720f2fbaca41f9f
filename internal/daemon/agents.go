package daemon

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/atelier-works/factory/internal/agent"
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/work"
)

// models is how each agent reaches its models. An agent that the config does not use may lack that.
type models struct {
	gateway *gateway.Gateway

	claude    *provider.Provider
	claudeErr error
	codex     codex.API
	codexErr  error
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
	if m.claude, m.claudeErr = d.openProvider(ctx, m.gateway); m.claudeErr != nil && d.Config.Uses(work.Claude) {
		return asSetupError(m.claudeErr)
	}
	if m.codex, m.codexErr = d.openCodex(); !d.Config.Uses(work.Codex) {
		return nil
	}
	if err := cmp.Or(m.codexErr, codex.CheckPrice(d.Config.Codex.ChosenModel(), agent.Prices(d.Config))); err != nil {
		return asSetupError(err)
	}
	return nil
}

// driver is a harness.Driver that can look at its installation.
type driver interface {
	harness.Driver
	CheckInstalled(context.Context) error
}

// driverOf is asked for each task, since a repository's workflow or a reloaded config may name either agent.
func (d *Daemon) driverOf(name work.Agent) (driver, error) {
	m := d.models
	if name == work.Codex {
		if m.codexErr != nil {
			return nil, m.codexErr
		}
		return codex.NewRunner(harness.Host{Sandbox: d.sandbox, Gateway: m.gateway, Masker: d.Masker}, d.Config.Codex.Command, m.codex)
	}
	if m.claudeErr != nil {
		return nil, m.claudeErr
	}
	return claude.NewRunner(d.sandbox, claude.Options{Command: d.Config.Claude.Command, Provider: m.claude, Gateway: m.gateway, Masker: d.Masker})
}

// openAgents opens the sandbox, and tries in it the agents that the config uses.
func (d *Daemon) openAgents(ctx context.Context) (err error) {
	if d.sandbox, err = d.openSandbox(ctx, d.StateDir.path(tempDir), d.config); err != nil {
		return err
	}
	for _, name := range []work.Agent{work.Claude, work.Codex} {
		if !d.Config.Uses(name) {
			continue
		}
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
	for _, name := range []work.Agent{work.Claude, work.Codex} {
		if _, err := d.driverOf(name); err != nil && next.Uses(name) {
			return fmt.Errorf("%s is not set up: %w; then restart factory", name.Title(), err)
		}
	}
	if next.Uses(work.Codex) {
		return codex.CheckPrice(next.Codex.ChosenModel(), agent.Prices(next))
	}
	return nil
}

// onSubscription reports whether Claude is paid for by one.
func (m models) onSubscription() bool { return m.claudeErr == nil && m.claude.Subscription }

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
func (o Options) agentPrograms(config.RepoSettings) (programs []string) {
	if program, err := claude.Find(o.Config.Claude.Command); err == nil && o.Config.Uses(work.Claude) {
		programs = append(programs, program)
	}
	if program, err := codex.Find(o.Config.Codex.Command); err == nil && o.Config.Uses(work.Codex) {
		programs = append(programs, program)
	}
	return programs
}
