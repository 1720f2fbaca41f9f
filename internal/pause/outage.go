package pause

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// Cause names an outage, and is the code of its notice.
type Cause string

// The causes of outages.
const (
	GitHubRateLimit  Cause = "github_rate_limit"
	ClaudeUsageLimit Cause = "claude_usage_limit"
	ClaudeAllowance  Cause = "claude_allowance"
	ClaudeOverage    Cause = "claude_overage"
	ClaudeAccount    Cause = "claude_account"
	ClaudeOutdated   Cause = "claude_outdated"
	ClaudeCredential Cause = "claude_credential"
	ClaudeDown       Cause = "claude_down"
	CodexAccount     Cause = "codex_account"
	CodexCredential  Cause = "codex_credential"
	CodexDown        Cause = "codex_down"
	DailyBudget      Cause = "daily_budget"
)

var causes = map[Cause]struct {
	scope        Scope
	agent        work.Agent // the only one that it pauses, if any
	begins, ends string
	openEnded    bool // only a try that succeeds shows that it is over
}{
	GitHubRateLimit:  {GitHub, "", "GitHub's rate limit is reached", "GitHub's rate limit has passed", false},
	ClaudeUsageLimit: {Agents, work.Claude, "Claude's usage limit is reached", "Claude's usage limit has passed", false},
	ClaudeAllowance:  {Agents, work.Claude, "Claude's allowance is nearly used", "Claude's allowance is renewed", false},
	ClaudeOverage:    {Agents, work.Claude, "Claude's allowance is used up", "Agents no longer wait for Claude's allowance", false},
	ClaudeAccount:    {Agents, work.Claude, "Claude's account is blocked", "Claude's account works again", true},
	ClaudeOutdated:   {Agents, work.Claude, "Claude Code is too old", "Claude Code runs again", true},
	ClaudeCredential: {Agents, work.Claude, "Claude refuses the credential", "Claude accepts the credential again", true},
	ClaudeDown:       {Agents, work.Claude, "Claude's API is unavailable", "Claude's API is answering again", true},
	CodexAccount:     {Agents, work.Codex, "Codex's account is blocked", "Codex's account works again", true},
	CodexCredential:  {Agents, work.Codex, "Codex's API refuses the credential", "Codex's API accepts the credential again", true},
	CodexDown:        {Agents, work.Codex, "Codex's API is unavailable", "Codex's API is answering again", true},
	DailyBudget:      {Agents, "", "Today's budget is spent", "The daily budget has room again", false},
}

// Begin pauses what the cause affects, on every instance, and says so once. An
// outage with no known end is tried again after length.
func (p *Pauses) Begin(ctx context.Context, cause Cause, length time.Duration, message string) error {
	about := causes[cause]
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		err := tx.BeginOutage(ctx, db.BeginOutageParams{
			Scope: string(about.scope), Agent: about.agent, Code: string(cause), Reason: about.begins,
			Length: max(length, time.Second), OpenEnded: about.openEnded,
		})
		if err != nil {
			return err
		}
		return p.notifier.Raise(ctx, tx, notify.Notice{Code: string(cause), Title: about.begins, Message: message})
	})
}

// End ends an outage, if there is one.
func (p *Pauses) End(ctx context.Context, cause Cause) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		ended, err := tx.EndOutage(ctx, string(cause))
		if err != nil || ended == 0 {
			return err
		}
		return p.lifted(ctx, tx, cause)
	})
}

// Succeeded ends an agent's outages that were waiting for a try to succeed.
func (p *Pauses) Succeeded(ctx context.Context, agent work.Agent) error {
	codes, err := p.db.OutagesOnTrial(ctx, agent)
	if err != nil {
		return err
	}
	for _, code := range codes {
		if err := p.End(ctx, Cause(code)); err != nil {
			return err
		}
	}
	return nil
}

// TryAgain lets waiting agents try at once, for when the operator may have mended the cause.
func (p *Pauses) TryAgain(ctx context.Context) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.RetryOutageNow(ctx, string(Agents)); err != nil {
			return err
		}
		return p.engine.Wake(ctx, tx, Lifted)
	})
}

// AgentsChanged lets waiting work see whether it is still for the agent that it waits for. It drops the outages that only a
// run of an unused agent could end, and tells nobody, since nothing says that they are over.
func (p *Pauses) AgentsChanged(ctx context.Context, used func(work.Agent) bool) error {
	return p.db.Tx(ctx, func(tx *db.Tx) error {
		for _, cause := range slices.Sorted(maps.Keys(causes)) { // instances lock the rows in one order
			if about := causes[cause]; !about.openEnded || used(about.agent) {
				continue
			}
			if _, err := tx.EndOutage(ctx, string(cause)); err != nil {
				return err
			}
			if err := p.notifier.Clear(ctx, tx, string(cause), "", ""); err != nil {
				return err
			}
		}
		return p.engine.Wake(ctx, tx, Lifted)
	})
}

func (p *Pauses) lifted(ctx context.Context, tx *db.Tx, cause Cause) error {
	if err := p.notifier.Clear(ctx, tx, string(cause), "", causes[cause].ends); err != nil {
		return err
	}
	return p.engine.Wake(ctx, tx, Lifted)
}
