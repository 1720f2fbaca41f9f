// Package sandbox runs untrusted commands: Claude Code, setup and checks.
//
// Every run has the same shape. The daemon starts its own executable as a
// helper, under bubblewrap if it can, and sends it the command over a socket.
// The helper starts the command, under Landlock if that is the mode, and ends
// every process of the run when the command exits or the socket closes. The
// kernel closes the socket when the daemon dies, however it dies.
//
// Under bubblewrap the run has a network of its own with nothing but loopback.
// The helper opens listeners there and hands them to the daemon, which serves
// the egress proxy and the forwarded ports on them. In the other modes a run
// that needs the proxy, as for a mirror, finds it on the host's loopback.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/atelier-works/factory/internal/mirrors"
	"github.com/atelier-works/factory/internal/work"
)

// The values of Options.Mode. Sandbox.Mode is never Auto.
const (
	Auto       = "auto"
	Bubblewrap = "bubblewrap"
	Landlock   = "landlock"
	None       = "none"
)

const (
	bubblewrapRemedy = "install bubblewrap on Linux and allow unprivileged user namespaces"
	landlockRemedy   = "use Linux 5.19 or later with Landlock enabled"
)

// Options are the settings that all runs share.
type Options struct {
	// Mode is Auto, Bubblewrap, Landlock or None. Empty means Auto.
	Mode string
	// ReadPaths are visible read-only in every run. They must exist.
	ReadPaths []string
	// AllowHosts are reachable beside the public package registries: a name, an
	// address or *.example.com, with a port or else on ports 80 and 443.
	AllowHosts []string
	// Mirrors are the registries that runs may read with the daemon's credentials.
	Mirrors []mirrors.Mirror
	// Env is NAME=value pairs for every run. What the daemon's own environment passes on wins.
	Env []string
	// Hidden paths stay out of reach even when they lie under a visible one.
	// Only a path further down that a Spec or ReadPaths names is visible again.
	Hidden []string
	// TempDir holds each run's temporary files. Empty means the system's. Keep
	// it short: outside bubblewrap, a run's unix sockets are made under it.
	TempDir string
	// Limits, if set, is asked before each run.
	Limits func() Limits
}

// Sandbox starts runs. It is safe for concurrent use and needs no closing.
type Sandbox struct {
	mode       string
	fellBack   bool     // Auto found no mode that works
	rejected   []string // why Auto passed over stronger modes
	executable string
	bwrap      string
	tempDir    string
	env        []string
	tools      toolchains
	view       view
	// besideImage is what a run in an image still sees of the host.
	besideImage view
	allowed     []hostRule
	fronts      *fronts
	network     network
	layers      atomic.Pointer[bool] // nil until it is known
	limits      func() Limits
	tally       tally
	meter       hostMeter
}

// Open chooses the mode by running a command in it. The program must call
// RunHelper first thing in main.
func Open(ctx context.Context, opts Options) (*Sandbox, error) {
	if err := shieldProcess(); err != nil {
		return nil, fmt.Errorf("hiding the daemon's memory from its children: %w", err)
	}
	s := &Sandbox{network: systemNetwork(), limits: func() Limits { return Limits{} }}
	var err error
	if s.allowed, err = parseHostRules(opts.AllowHosts); err != nil {
		return nil, fmt.Errorf("sandbox.allow_hosts: %w", err)
	}
	if s.fronts, err = newFronts(opts.Mirrors); err != nil {
		return nil, err
	}
	if s.executable, err = os.Executable(); err != nil {
		return nil, fmt.Errorf("finding factory's own executable: %w", err)
	}
	if s.tempDir, err = openTempDir(opts.TempDir); err != nil {
		return nil, fmt.Errorf("preparing the sandbox's temporary directory: %w", err)
	}
	home, _ := os.UserHomeDir() // without a home there is none to hide
	s.tools = findToolchains(home)
	s.env = slices.Concat(opts.Env, inheritedEnv(), s.tools.env)
	if s.view, err = sharedView(opts, home, s.tools, s.executable); err != nil {
		return nil, err
	}
	s.besideImage = s.view.besideImage(opts.ReadPaths)
	if err := s.choose(ctx, opts.Mode); err != nil {
		return nil, err
	}
	if opts.Limits != nil { // only now, so that a tight limit does not pass for a mode that fails
		s.limits = opts.Limits
	}
	return s, nil
}

func (s *Sandbox) choose(ctx context.Context, mode string) error {
	switch mode {
	case None:
		s.mode = None
		return nil
	case Bubblewrap, Landlock:
		err := s.try(ctx, mode)
		if err == nil || ctx.Err() != nil || work.ShortageIn(err) != nil {
			return err
		}
		remedy := bubblewrapRemedy
		if mode == Landlock {
			remedy = landlockRemedy
		}
		return work.WithRemedy(fmt.Errorf("sandbox.mode is %s, which does not work here (%w)", mode, err),
			remedy+", or set sandbox.mode to auto")
	case Auto, "":
		for _, mode := range []string{Bubblewrap, Landlock} {
			err := s.try(ctx, mode)
			if err == nil || ctx.Err() != nil || work.ShortageIn(err) != nil { // a shortage must not cost the sandbox
				return err
			}
			s.rejected = append(s.rejected, fmt.Sprintf("%s: %v", mode, err))
		}
		s.mode, s.fellBack = None, true
		return nil
	default:
		return fmt.Errorf("sandbox.mode is %q: use auto, bubblewrap, landlock or none", mode)
	}
}

// try switches to mode and runs a command, because an installed bubblewrap is
// often denied the namespaces that it needs.
func (s *Sandbox) try(ctx context.Context, mode string) error {
	s.mode = mode
	if mode == Bubblewrap {
		path, err := exec.LookPath("bwrap")
		if err != nil {
			return errors.New("bwrap is not on PATH")
		}
		s.bwrap = filepath.Clean(path)
	}
	result, err := s.Run(ctx, Spec{Path: "/bin/sh", Args: []string{"-c", ":"}})
	if err == nil && result.Starved != nil {
		return result.Starved
	}
	if err == nil && result.ExitCode != 0 {
		return fmt.Errorf("an empty shell command exited with %d", result.ExitCode)
	}
	return err
}

// Mode returns the mode in force: Bubblewrap, Landlock or None.
func (s *Sandbox) Mode() string { return s.mode }

// CanRunCommands is false when Auto found no sandbox. Run then confines
// nothing, so the agent must get no shell, and Shell refuses to run.
func (s *Sandbox) CanRunCommands() bool { return !s.fellBack }

// Describe says what was chosen, what that loses and how to get more. It holds
// no detail of the machine, so it may be posted.
func (s *Sandbox) Describe() string {
	if loss, remedy := s.Shortfall(); loss != "" {
		return loss + "; " + remedy
	}
	return "Commands run under bubblewrap, which guards files, processes and the network."
}

// Shortfall says what the mode in force leaves unguarded, and how to get more. Both are empty under bubblewrap.
func (s *Sandbox) Shortfall() (loss, remedy string) {
	switch {
	case s.mode == Bubblewrap:
		return "", ""
	case s.mode == Landlock:
		gaps := strings.Join(landlockGaps(landlockVersion()), ", ")
		return "Commands run under Landlock, which guards the contents of files but not " + gaps + " or the network",
			"to guard those too, " + bubblewrapRemedy + "."
	case s.fellBack:
		return "No sandbox works here, so the agent gets no shell and no setup or checks are run",
			"to get them, " + bubblewrapRemedy + ", or accept the risk with sandbox.mode: none."
	default:
		return "Commands run without a sandbox and can reach every file and host that factory can",
			"set sandbox.mode to auto to confine them."
	}
}

// Rejected says, for the operator, why Auto passed over each stronger mode.
func (s *Sandbox) Rejected() []string { return s.rejected }

// landlockGaps lists what a version of Landlock leaves open, beside the network.
func landlockGaps(version int) []string {
	gaps := []string{"their permissions"}
	if version < 3 {
		gaps = append(gaps, "their truncation")
	}
	if version < 6 {
		gaps = append(gaps, "signals to other processes")
	}
	if version < 9 {
		gaps = append(gaps, "unix sockets")
	}
	return gaps
}
