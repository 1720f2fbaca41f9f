package daemon

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/upkeep/backup"
)

// Backup writes a backup when no daemon is running on this host.
func Backup(ctx context.Context, opts Options, to io.Writer) error {
	if _, err := os.Stat(opts.StateDir.path(postgresDir)); opts.Secrets.DatabaseURL.IsZero() && errors.Is(err, fs.ErrNotExist) {
		return backup.ErrEmpty
	}
	return withDatabase(ctx, opts, func(database *db.DB) error { return backup.Write(ctx, database, opts.Version, to) })
}

// Restore fills the database that a daemon with these options would use.
func Restore(ctx context.Context, opts Options, file *backup.File) error {
	if opts.StateDir.InUse() {
		return errors.New("a daemon is running in " + string(opts.StateDir) + "; stop it, or restore with another --state-dir")
	}
	return withDatabase(ctx, opts, func(database *db.DB) error { return file.Restore(ctx, database) })
}

// withDatabase opens the database as it is. It migrates nothing, so a backup can precede an upgrade.
func withDatabase(ctx context.Context, opts Options, use func(*db.DB) error) (err error) {
	opts.Masker.Add(opts.Secrets.All()...)
	url := opts.Secrets.DatabaseURL
	if url.IsZero() {
		lock, lockErr := opts.StateDir.lock()
		if lockErr != nil {
			return lockErr
		}
		defer lock.Close()
		server, startErr := embedded.Start(ctx, opts.StateDir.path(postgresDir), opts.Log)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Stop()) }()
		url = server.URL()
	}
	database, err := db.Open(ctx, url, "command-"+rand.Text()[:8], opts.Masker)
	if err != nil {
		return err
	}
	defer database.Close()
	return use(database)
}
