package claude

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/sandbox"
)

// Access says what Claude may do in its working directory.
type Access int

// The kinds of access.
const (
	ReadOnly Access = iota // read and search
	Editing                // also edit, and run commands if the sandbox can confine them
)

// Request describes one run.
type Request struct {
	Prompt string
	// Schema is the JSON Schema of the reply, as made by Schema.JSON.
	Schema json.RawMessage
	Model  string
	Access Access

	// The four limits are required, and apply to this run alone, also when it
	// resumes a session. MaxUSD is overshot by up to one response.
	MaxTurns       int
	MaxUSD         float64
	Timeout        time.Duration
	SilenceTimeout time.Duration

	// SessionID is a UUID that names the conversation. Without Resume it must be
	// new to ConfigDir (see HasSession); if empty, Claude Code picks one.
	SessionID string
	Resume    bool
	// ConfigDir keeps conversations between runs. It is created if missing, serves
	// one run at a time, and is emptied of everything else before each run.
	ConfigDir string
	// ReadDirs are further directories that the Read tool may open.
	ReadDirs []string

	// Sandbox supplies Dir, Home, Cache, ReadPaths, Env, Hosts and Services; Run
	// sets the rest. Env reaches the commands that Claude runs, never Claude Code.
	Sandbox sandbox.Spec

	// OnEvent, if set, is called from one goroutine, and never after Run returns.
	// It may be slow: Claude does not wait for it.
	OnEvent func(Event)
}

func (q Request) check() error {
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

// stdin returns the prompt in a form that cannot be taken for a slash command,
// some of which Claude Code obeys even when they are turned off.
func (q Request) stdin() string {
	if first, _ := utf8.DecodeRuneInString(q.Prompt); unicode.IsLetter(first) {
		return q.Prompt
	}
	return "Your task:\n\n" + q.Prompt
}

func (q Request) args(canRunCommands bool) []string {
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", // only these carry the true usage
		// A repository's own settings could run hooks or redirect the credential.
		"--setting-sources", "", "--strict-mcp-config", "--restricted", "--disable-slash-commands",
		"--json-schema", string(q.Schema),
		"--model", q.Model,
		"--max-turns", strconv.Itoa(q.MaxTurns),
		"--max-budget-usd", strconv.FormatFloat(q.MaxUSD, 'f', -1, 64),
	}
	switch {
	case q.Access == ReadOnly:
		args = append(args, "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk")
	case canRunCommands:
		args = append(args, "--tools", "Read,Grep,Glob,Edit,Write,Bash", "--permission-mode", "acceptEdits",
			"--allowedTools", "Bash")
	default:
		args = append(args, "--tools", "Read,Grep,Glob,Edit,Write", "--permission-mode", "acceptEdits")
	}
	switch {
	case q.Resume:
		args = append(args, "--resume", q.SessionID)
	case q.SessionID != "":
		args = append(args, "--session-id", q.SessionID)
	}
	for _, dir := range q.ReadDirs {
		args = append(args, "--add-dir", dir)
	}
	return args
}

// env is all that Claude Code's own process gets beyond the sandbox's basics.
func (r *Runner) env(q Request) []string {
	// A command prints nothing to the stream until it ends, so it has to be
	// stopped a little before its quiet would count as Claude's.
	commandTimeout := strconv.FormatInt((q.SilenceTimeout * 9 / 10).Milliseconds(), 10)
	env := []string{
		"CLAUDE_CONFIG_DIR=" + q.ConfigDir,
		"CLAUDE_ENV_FILE=" + filepath.Join(q.ConfigDir, shellEnvFile),
		"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",    // "@path" in an issue would inline that file
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // they outlive the result
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"CLAUDE_CODE_MAX_RETRIES=3", // by default a refused key is retried for three minutes
		"BASH_DEFAULT_TIMEOUT_MS=" + commandTimeout,
		"BASH_MAX_TIMEOUT_MS=" + commandTimeout,
	}
	if r.opts.BaseURL != "" {
		env = append(env, "ANTHROPIC_BASE_URL="+r.opts.BaseURL)
	}
	// A variable that held the credential itself could be read through /proc.
	if r.opts.Credential.Kind == SubscriptionToken {
		return append(env, "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR=3")
	}
	return append(env, "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR=3")
}

// spec completes the request's sandbox, apart from its open files.
func (r *Runner) spec(q Request, program string) sandbox.Spec {
	spec := q.Sandbox
	spec.Path = program
	spec.Args = q.args(r.box.CanRunCommands())
	spec.Env = r.env(q)
	spec.ReadOnly = q.Access == ReadOnly
	spec.ReadPaths = slices.Concat(spec.ReadPaths, q.ReadDirs, []string{program})
	spec.WritePaths = slices.Concat(spec.WritePaths, []string{q.ConfigDir})
	spec.Hosts = slices.Concat(spec.Hosts, []string{r.apiHost})
	spec.Stdin = strings.NewReader(q.stdin())
	spec.Grace = r.grace
	return spec
}
