package sandbox

import (
	"io"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Spec is one command and all that it may reach. Its paths must exist.
type Spec struct {
	// Path is the program: a path that is visible inside, or a name on PATH.
	Path string
	// Args follow the program's name.
	Args []string
	// Image, if set, takes the place of the host's system. Ask Sandbox.RunsImages first.
	// Path is then the image's program, unless ReadPaths shows it.
	Image *Image
	// Dir is the worktree. Empty means that the command starts in its home.
	Dir string
	// ReadOnly keeps the command from writing to Dir.
	ReadOnly bool
	// Home is the private, writable home. Empty means a throw-away one.
	Home string
	// Cache holds the package managers' caches. Empty means a throw-away one.
	Cache string
	// Project, if set, is the name of Dir. Where the mode allows, Dir, Home and Cache
	// then appear at the same paths whichever directories they are: see Sandbox.Inside.
	Project string
	// CacheLayer, if set, is a directory that takes what a Project writes to its Cache,
	// so that no other run sees it. Ask Sandbox.LayersCaches first.
	CacheLayer string
	// ReadPaths and WritePaths are visible too, even inside a hidden directory.
	ReadPaths, WritePaths []string
	// Env is NAME=value pairs that add to, and win over, the base environment.
	// They reach the command alone, and never as an argument.
	Env []string
	// OnEnv, if set, is given the command's whole environment before it starts.
	OnEnv func([]string)
	// Hosts are host:port pairs that this run may reach, private ones included.
	Hosts []string
	// Services are host:port pairs forwarded for clients that know no proxy.
	// Under bubblewrap, one given by an address other than loopback appears at
	// 127.0.0.1, and a port below 1024 is reachable only through the proxy.
	Services []string

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Grace is how long the command has between SIGINT and SIGKILL.
	Grace time.Duration
}

// Result is how a run ended.
type Result struct {
	// ExitCode is 128 plus the signal's number if a signal ended the command.
	ExitCode int
	Missed
	Strain
}

// Missed is what a run asked of the network and did not get.
type Missed struct {
	// RefusedHosts are the first hosts that the proxy turned down.
	RefusedHosts []string
	// UnreachableHosts are the first hosts and services that were allowed, and did not answer.
	UnreachableHosts []string
	// MirrorFault is the first thing that was wrong with a mirror, if any was.
	MirrorFault work.Reason
}

// Outage reports whether something that the run may use let it down.
func (m Missed) Outage() bool { return len(m.UnreachableHosts) > 0 || m.MirrorFault.Code != "" }
