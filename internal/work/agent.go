package work

// Agent names a coding agent, as the config does. What was stored without one is Claude's.
type Agent string

// The agents.
const (
	Claude Agent = "claude"
	Codex  Agent = "codex"
)

// Title is the agent's name in a sentence.
func (a Agent) Title() string {
	if a == Codex {
		return "Codex"
	}
	return "Claude"
}
