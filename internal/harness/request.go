// Package harness says what a run of any coding agent is: what is asked of it, what it
// reports meanwhile, how it can end and when it is cut short. A Driver makes it happen,
// around a Process.
package harness

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/sandbox"
)

// Access says what the agent may do in its working directory.
type Access int

// The kinds of access.
const (
	ReadOnly Access = iota // read and search
	Editing                // also edit, and run commands if the sandbox can confine them
	Scratch                // as Editing, in a directory that is thrown away: only the reply counts
)

// Request describes one run.
type Request struct {
	Prompt string
	// Schema is the JSON Schema of the reply, as made by Schema.JSON.
	Schema json.RawMessage
	Model  string
	Effort string // empty for the agent's default
	Access Access

	// The four limits are required, and apply to this run alone, also when it
	// resumes a session. MaxUSD is overshot by up to one response.
	MaxTurns       int
	MaxUSD         float64
	Timeout        time.Duration
	SilenceTimeout time.Duration
	// Prices are the operator's.
	Prices gateway.Prices

	// SessionID is a UUID that names the conversation. Without Resume it must be
	// new to ConfigDir; if empty, the agent picks one.
	SessionID string
	Resume    bool
	// ConfigDir keeps conversations between runs. It is created if missing, serves
	// one run at a time, and is emptied of everything else before each run.
	ConfigDir string
	// ReadDirs are further directories that the agent may read.
	ReadDirs []string
	// Skills, if set, is a directory with a project's skills/ and agents/. Its name goes before theirs.
	// Only Claude Code takes them.
	Skills string
	MCP    []MCPServer

	// Sandbox supplies Dir, Home, Cache, ReadPaths, Env, Hosts and Services; the driver
	// sets the rest. Env reaches the commands that the agent runs, never its own process.
	Sandbox sandbox.Spec

	// Messages, if set, are given to the agent as they come, until it replies. Result.Heard says how far they got.
	Messages <-chan Message

	// OnEvent, if set, is called from one goroutine, and never after Run returns.
	// It may be slow: the agent does not wait for it.
	OnEvent func(Event)
}

// Message is something that a person tells an agent while it runs.
type Message struct {
	ID   int64 // above zero, and above that of every message before it
	Text string
}

// Check names what keeps the request from being run.
func (q Request) Check() error {
	switch {
	case strings.TrimSpace(q.Prompt) == "":
		return errors.New("the prompt is empty")
	case !json.Valid(q.Schema):
		return errors.New("the reply's schema is not JSON")
	case q.Model == "":
		return errors.New("no model is named")
	case q.MaxTurns <= 0 || !(q.MaxUSD > 0) || q.Timeout <= 0 || q.SilenceTimeout <= 0:
		return errors.New("the limits on turns, cost, time and silence must all be above zero")
	case q.Resume && q.SessionID == "":
		return errors.New("no session is named to resume")
	case !filepath.IsAbs(q.ConfigDir):
		return errors.New("the directory for the conversation must be an absolute path")
	}
	return nil
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	reservedName = regexp.MustCompile(`(?i)^(ANTHROPIC_.*|CLAUDE_.*|(HTTPS?|ALL|NO)_PROXY)$`)
)

// CommandEnv is the repository's variables, by name, as the commands that the agent runs get them.
func (q Request) CommandEnv() map[string]string {
	env := map[string]string{}
	for _, variable := range q.Sandbox.Env {
		if name, value, _ := strings.Cut(variable, "="); variableName.MatchString(name) && !reservedName.MatchString(name) {
			env[name] = value
		}
	}
	return env
}

// CommandTimeout is how long to wait for a command. The agent prints nothing meanwhile, which must not count as its silence.
func (q Request) CommandTimeout() time.Duration { return q.SilenceTimeout * 9 / 10 }
