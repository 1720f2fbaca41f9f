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

// ReplyTool is how Claude Code hands in a run's result. A transcript records Codex's as a call of it too.
const ReplyTool = "StructuredOutput"
