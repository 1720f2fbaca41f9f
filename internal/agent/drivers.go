package agent

import (
	"path/filepath"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/work"
)

// Drivers returns an agent's driver, or says what this installation lacks for it.
type Drivers func(work.Agent) (harness.Driver, error)

// driverOf stops an item whose workflow names an agent that the operator has not set up.
func (a *Agent) driverOf(agent work.Agent) (harness.Driver, error) {
	driver, err := a.drivers(agent)
	if err != nil {
		cause, remedy := work.CauseAndRemedy(err)
		return nil, work.NewStop(work.Failed, work.AtStep, "agent_missing", "This work is for "+agent.Title()+", which is not set up: "+cause+".",
			work.Sentence(remedy)+" Then restart factory, and run `factory retry {id}`.")
	}
	return driver, nil
}

// configDir is where an agent keeps its conversations. Each has its own, so that neither can resume the other's.
func configDir(conversations string, agent work.Agent) string {
	return filepath.Join(conversations, string(agent))
}

// HasConversation reports whether a run's conversation is kept under a Place's Conversations.
func HasConversation(conversations string, run db.LastAgentRunRow) bool {
	hasSession := claude.HasSession
	if run.Agent == work.Codex {
		hasSession = codex.HasSession
	}
	return hasSession(configDir(conversations, run.Agent), run.SessionID)
}
