// Package claude is the harness's driver for Claude Code. It runs one `claude -p` process
// in the sandbox, reports what it does and spends while it runs, and classifies how it
// ended. It knows nothing of work items, budgets or retries.
package claude

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// CredentialKind says how a credential is presented to the API.
type CredentialKind int

// The kinds of credential.
const (
	APIKey            CredentialKind = iota // ANTHROPIC_API_KEY
	SubscriptionToken                       // CLAUDE_CODE_OAUTH_TOKEN
)

// Credential pays for the model.
type Credential struct {
	Kind  CredentialKind
	Value secret.Value
}

// Options are what every run of a Runner has in common.
type Options struct {
	// Command is a path, or a name to look up on PATH. The default is "claude".
	Command    string
	Credential Credential
	// BaseURL replaces https://api.anthropic.com.
	BaseURL string
	// Masker, if set, masks the text of events and results. That happens before
	// text is shortened, because half a secret can no longer be recognised. The
	// credential is added to it.
	Masker *secret.Masker
}

// Runner starts Claude Code. It is safe for concurrent use.
type Runner struct {
	box     *sandbox.Sandbox
	opts    Options
	apiHost string
	grace   time.Duration
}

// NewRunner checks the options and that Claude Code is installed.
func NewRunner(box *sandbox.Sandbox, opts Options) (*Runner, error) {
	opts.Command = cmp.Or(opts.Command, "claude")
	if _, err := Find(opts.Command); err != nil {
		return nil, err
	}
	if opts.Credential.Value.IsZero() {
		return nil, errors.New("no model credential: set ANTHROPIC_API_KEY, " +
			"or CLAUDE_CODE_OAUTH_TOKEN to the output of `claude setup-token`")
	}
	host, err := hostAndPort(cmp.Or(opts.BaseURL, "https://api.anthropic.com"))
	if err != nil {
		return nil, err
	}
	if opts.Masker == nil {
		opts.Masker = new(secret.Masker)
	}
	opts.Masker.Add(opts.Credential.Value)
	return &Runner{box: box, opts: opts, apiHost: host, grace: grace}, nil
}

// Find returns the file behind a command. Each run looks again, because an
// update of Claude Code moves its link to another file.
func Find(command string) (string, error) {
	path, err := exec.LookPath(command)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", work.WithRemedy(fmt.Errorf("find Claude Code: %w", err),
			"install it with `"+Install+"`, or set claude.command to its path")
	}
	return path, nil
}

func hostAndPort(baseURL string) (string, error) {
	u, err := url.Parse(baseURL)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		// The value is left out: it may hold a password.
		return "", errors.New("ANTHROPIC_BASE_URL is not an http or https URL, such as https://api.anthropic.com")
	}
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), nil
}
