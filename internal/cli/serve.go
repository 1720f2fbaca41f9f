package cli

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
)

func (a *app) serve() *cobra.Command {
	var repos []string
	var listen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon",
		Long: "Run the daemon. It needs GITHUB_TOKEN, and ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.\n" +
			"Claude Code's variables for a gateway, Bedrock, Vertex AI or Foundry work in their place. Codex needs OPENAI_API_KEY.\n" +
			"It needs no config file, and without FACTORY_DATABASE_URL it runs a PostgreSQL of its own.\n" +
			"SIGHUP reloads the config.",
		Example: "  factory serve --repo owner/name",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dieBySignal()
			// From the very start, since SIGHUP would end the process.
			hangups := make(chan os.Signal, 1)
			signal.Notify(hangups, syscall.SIGHUP)
			// Once the default file has been read, a reload must not take its absence for the defaults.
			if path, err := config.DefaultPath(); a.configPath == "" && err == nil {
				if _, err := os.Stat(path); err == nil {
					a.configPath = path
				}
			}
			load := func() (*config.Config, error) { return a.serveConfig(repos, listen) }
			cfg, err := load()
			if err != nil {
				return err
			}
			opts, err := a.daemonOptions(cfg)
			if err != nil {
				return err
			}
			d, err := daemon.Open(cmd.Context(), opts)
			if err != nil {
				return err
			}
			defer d.Close()
			d.ReloadOn(hangups, load)
			return d.Serve(cmd.Context())
		},
	}
	cmd.Flags().StringArrayVar(&repos, "repo", nil, "serve `OWNER/NAME`, beside those in the config; may be repeated")
	cmd.Flags().StringVar(&listen, "listen", "", "listen on `ADDR` (default console.listen, or 127.0.0.1:8420)")
	return cmd
}

// serveConfig is the config file with the flags laid over it.
func (a *app) serveConfig(repos []string, listen string) (*config.Config, error) {
	cfg, err := config.Load(a.configPath)
	if err == nil {
		err = cfg.AddRepos(repos...)
	}
	if err != nil {
		return nil, usage(err)
	}
	cfg.Console.Listen = cmp.Or(listen, cfg.Console.Listen)
	if _, _, err := net.SplitHostPort(cfg.Console.Listen); err != nil {
		return nil, usage(fmt.Errorf("--listen %q is not an address; write it like 127.0.0.1:8420", listen))
	}
	return cfg, nil
}

// dieBySignal makes a crash end in SIGABRT, with no core file, which would hold the secrets. Go's
// own exit code for one is 2, which tells a service manager that a restart would not help.
func dieBySignal() {
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{}) // lowering a limit is always allowed
	debug.SetTraceback("crash")
}
