package daemon

import (
	"context"
	"path/filepath"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/doctor"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/provider"
	"github.com/atelier-works/factory/internal/sandbox"
)

// NewDoctor returns a doctor that reaches the outside just as a daemon with
// these options would, without taking the state directory.
func NewDoctor(opts Options) (*doctor.Doctor, error) {
	opts.Masker.Add(opts.Secrets.All()...)
	opts.Masker.Exempt(opts.Config.Identifiers()...)
	way, err := gateway.New(opts.Masker)
	if err != nil {
		return nil, asSetupError(err)
	}
	stateDir, err := filepath.Abs(string(opts.StateDir))
	opts.StateDir = StateDir(stateDir)
	return &doctor.Doctor{
		Config: opts.Config, Secrets: opts.Secrets, Masker: opts.Masker, Gateway: way,
		StateDir: stateDir, PostgresDir: opts.StateDir.path(postgresDir),
		OpenProvider: func(ctx context.Context) (*provider.Provider, error) { return opts.openProvider(ctx, way) },
		OpenCodex:    opts.openCodex,
		ImagesDir:    opts.StateDir.path(imagesDir), AgentPrograms: agentPrograms,
		OpenSandbox: func(ctx context.Context, temp string) (*sandbox.Sandbox, error) {
			return opts.openSandbox(ctx, temp, func() *config.Config { return opts.Config })
		},
		BorrowCaches: opts.StateDir.lend,
		OpenHub: func(ctx context.Context) (*github.Hub, error) {
			return NewHub(ctx, opts.Config, opts.Secrets, opts.Masker, opts.Clock)
		},
	}, err
}
