package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/upkeep/backup"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) backup() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole database to a file",
		Long: "Write the whole database to a file, whether or not the daemon is running.\n" +
			"The file holds issues, transcripts and unpushed work, and a copy of the settings, but no credential.",
		Example: "  factory backup factory.backup",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := backup.Save(args[0], func(to io.Writer) error { return a.writeBackup(cmd.Context(), to) })
			if err != nil {
				return err
			}
			return output(a, info, func(info backup.Info) string {
				return fmt.Sprintf("Wrote %s: %s, %d kB.\n", info.File, work.Count(info.Items, "item", "items"), info.Bytes/1000)
			})
		},
	})
}

func (a *app) writeBackup(ctx context.Context, to io.Writer) error {
	if os.Getenv("FACTORY_URL") == "" {
		opts, err := a.daemonOptions(config.Default())
		if err != nil {
			return err
		}
		if !opts.StateDir.InUse() {
			return daemon.Backup(ctx, opts, to)
		}
	}
	c, err := a.client()
	if err != nil {
		return err
	}
	response, err := c.Send(ctx, http.MethodGet, "/backup", nil, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(to, response.Body); err != nil {
		return fmt.Errorf("copy the backup from the daemon: %w", err)
	}
	return nil
}

func (a *app) restore() *cobra.Command {
	return a.withJSONFlag(&cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty database from a backup",
		Long: "Fill an empty database from a backup: FACTORY_DATABASE_URL, or else the private one in the state directory.\n" +
			"It never overwrites data, and changes nothing unless all of it succeeds. No daemon may be using the database.",
		Example: "  factory --state-dir /srv/factory restore factory.backup",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := backup.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			opts, err := a.daemonOptions(config.Default())
			if err != nil {
				return err
			}
			if err := daemon.Restore(cmd.Context(), opts, file); err != nil {
				return err
			}
			return output(a, file.Info, func(info backup.Info) string {
				return fmt.Sprintf("Restored %s, as of %s.\nStop any daemon that still uses the old database, then start `factory serve`.\n",
					work.Count(info.Items, "item", "items"), info.TakenAt.Local().Format("2006-01-02 15:04 MST"))
			})
		},
	})
}
