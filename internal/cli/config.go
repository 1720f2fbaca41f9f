package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/notify"
)

func (a *app) config() *cobra.Command {
	check := a.withJSONFlag(&cobra.Command{
		Use:   "check",
		Short: "Validate the config and print it with its defaults",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := config.Load(a.configPath)
			if err != nil {
				return usage(err)
			}
			for _, service := range notify.Services() {
				if err := service.CheckMute(cfg); err != nil {
					return usage(fmt.Errorf("%s.mute: %w", service.Name, err))
				}
			}
			if a.json {
				return printJSON(a.out, cfg)
			}
			text, err := cfg.YAML()
			if err == nil {
				_, err = a.out.Write(text)
			}
			return err
		},
	})
	var ofRepo bool
	schema := a.withJSONFlag(&cobra.Command{
		Use:   "schema",
		Short: "Print the config's JSON Schema, for editors",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			document := config.Schema
			if ofRepo {
				document = config.RepoSchema
			}
			_, err := a.out.Write(document())
			return err
		},
	})
	schema.Flags().BoolVar(&ofRepo, "repo-file", false, "print that of a repository's "+config.RepoFile)
	cmd := &cobra.Command{
		Use: "config", Short: "Check the config, or print its schema", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(check, schema)
	return cmd
}
