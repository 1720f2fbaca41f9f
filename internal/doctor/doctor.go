// Package doctor examines an installation and says how to mend it, and readies
// repositories for `factory init`.
//
// An examination spends nothing and posts nothing. It works in the daemon's caches
// only while no daemon does, so it can run beside one.
package doctor

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// Doctor holds what a daemon would start with. The functions are the daemon's own.
type Doctor struct {
	Config      *config.Config
	Secrets     *config.Secrets
	Masker      *secret.Masker
	Gateway     *gateway.Gateway
	StateDir    string
	PostgresDir string
	ImagesDir   string

	OpenProvider func(context.Context) (*provider.Provider, error)
	OpenCodex    func() (codex.API, error)
	OpenSandbox  func(ctx context.Context, tempDir string) (*sandbox.Sandbox, error)
	OpenHub      func(context.Context) (*github.Hub, error)
	BorrowCaches func() (Caches, error)

	AgentPrograms func(*config.Config) []string
}

// Scope says how far an examination goes.
type Scope struct {
	SkipOwners bool // examine only the repositories that are named
	RunChecks  bool // run their setup and checks
	// Running is told of each of those commands as it starts.
	Running func(check, repo, command string)
}

// exam is one examination.
type exam struct {
	*Doctor
	Scope
	report func(Finding)
	// spaces lacks Git, Sandbox or Hub when its check failed.
	spaces *workspace.Spaces
	caches Caches
	// notLent says why the caches are throw-away ones, although the checks are run.
	notLent error
}

// Examine reports each finding as it is made.
func (d *Doctor) Examine(ctx context.Context, scope Scope, report func(Finding)) error {
	scratch, err := makeScratch()
	if err != nil {
		return err
	}
	defer removeScratch(scratch)
	e := &exam{Doctor: d, Scope: scope, caches: scratchCaches(scratch)}
	if scope.RunChecks {
		var lent Caches
		if lent, e.notLent = d.BorrowCaches(); e.notLent == nil {
			defer lent.Loan.Close()
			e.caches = lent
		}
	}
	e.spaces = d.spacesIn(scratch, e.caches)
	e.report = func(f Finding) {
		if ctx.Err() == nil { // what an interruption broke is no finding
			report(f)
		}
	}
	e.note("git", "", e.git(ctx))
	e.note("postgresql", "", e.postgres(ctx))
	e.note("disk", "", e.disk())
	e.note("sandbox", "", e.sandbox(ctx, scratch))
	e.mirrors(ctx)
	e.note("limits", "", e.limits())
	e.agents(ctx)
	e.note("discord", "", e.discord(ctx))
	e.note("slack", "", e.slack(ctx))
	e.note("events", "", e.events(ctx))
	if e.Config.DependencyUpdates.Enabled {
		e.note("updates", "", e.dependencyUpdates())
	}
	if e.note("github", "", e.gitHub(ctx)) {
		e.repositories(ctx)
	}
	for _, verdict := range e.unmasked() { // last, when GitHub's names are known too
		e.note("secrets", "", verdict)
	}
	return ctx.Err()
}

// agents examines those that the config uses, and their MCP servers.
func (e *exam) agents(ctx context.Context) {
	if e.Config.Uses(work.Claude) {
		e.note("claude", "", e.agentProgram(ctx, claude.CLI, e.Config.Claude.Command))
		e.note("credential", "", e.credential(ctx))
	}
	if e.Config.Uses(work.Codex) {
		e.note("codex", "", e.agentProgram(ctx, codex.CLI, e.Config.Codex.Command))
		e.note("credential", "", e.codexCredential(ctx))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Config.MCPServers)) {
		e.note("mcp", "", e.mcpServer(ctx, name))
	}
}

// note reports a verdict, and whether the checks that build on it can go on.
func (e *exam) note(check, repo string, v Verdict) bool {
	e.report(Finding{Check: check, Repo: repo, Verdict: v})
	return v.Status != Failed
}

func makeScratch() (string, error) {
	dir, err := os.MkdirTemp("", "factory-")
	if err != nil {
		return "", fmt.Errorf("make a temporary directory: %w; set TMPDIR to a writable one", err)
	}
	return filepath.EvalSymlinks(dir) // sandboxes are given real paths
}

func removeScratch(dir string) { _ = dirs.Remove(dir) } // the system clears what is left

func (d *Doctor) spacesIn(scratch string, caches Caches) *workspace.Spaces {
	return &workspace.Spaces{
		Dir: caches.Spaces, CacheDir: caches.Packages,
		Masker: d.Masker, Config: func() *config.Config { return d.Config },
		Secret:    func(name string) secret.Value { return d.Secrets.Named[name] },
		CheckDisk: func() error { return nil }, // a full disk shows in the output, to a person who is watching
		Images:    d.images(scratch), AgentPrograms: d.AgentPrograms,
	}
}
