package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

const oldestGit = "2.39.0"

func (e *exam) git(ctx context.Context) Verdict {
	const remedy = "install git " + oldestGit + " or later"
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	if err == nil {
		e.spaces.Git, err = gitwt.NewStore(e.caches.Git)
	}
	version := string(work.VersionIn(string(out)))
	switch {
	case err != nil:
		return failed(err.Error(), remedy)
	case work.Version(version).Before(oldestGit):
		return failed(strings.TrimSpace(string(out))+" is too old", remedy)
	}
	return ok("version " + version)
}

func (e *exam) postgres(ctx context.Context) Verdict {
	if !e.Secrets.DatabaseURL.IsZero() {
		return e.externalPostgres(ctx)
	}
	programs, err := embedded.Installed(e.PostgresDir)
	if err != nil {
		return failedWith(err, "install PostgreSQL, or set FACTORY_DATABASE_URL")
	}
	return ok(fmt.Sprintf("version %d in %s, for a private database", programs.Major, programs.Dir))
}

func (e *exam) externalPostgres(ctx context.Context) Verdict {
	const remedy = "correct FACTORY_DATABASE_URL, or unset it to use a private database"
	database, err := db.Open(ctx, e.Secrets.DatabaseURL, "doctor", e.Masker)
	if err != nil {
		return failedWith(err, remedy)
	}
	defer database.Close()
	var major int
	var standby, mayCreate bool
	var now time.Time
	err = database.Pool.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000, pg_is_in_recovery(), now(),
		       coalesce(has_schema_privilege(to_regnamespace($1), 'CREATE'), has_database_privilege(current_database(), 'CREATE'))`,
		db.Schema).Scan(&major, &standby, &now, &mayCreate)
	switch {
	case err != nil:
		return failed(err.Error(), remedy)
	case !embedded.Supports(major):
		return failed(fmt.Sprintf("version %d is too old", major), "upgrade the server")
	case standby:
		return failed("the server is a read-only standby", "point FACTORY_DATABASE_URL at the primary")
	case !mayCreate:
		return failed("the role may not create factory's tables", "grant it CREATE on the database, or on the schema "+db.Schema)
	case time.Since(now).Abs() > time.Minute:
		return warning(fmt.Sprintf("the server's clock and this host's are %s apart", time.Since(now).Abs().Round(time.Second)),
			"run NTP on both, since schedules and the daily budget go by the server's clock")
	}
	return ok(fmt.Sprintf("version %d, at FACTORY_DATABASE_URL", major))
}

func (e *exam) disk() Verdict {
	// Before the first start, what counts is where the state directory will be made.
	dir := e.StateDir
	info, err := os.Stat(dir)
	for errors.Is(err, fs.ErrNotExist) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil && !info.IsDir() {
		err = unix.ENOTDIR
	}
	var supply host.Supply
	if err == nil {
		supply, err = host.Disk(dir)
		err = errors.Join(err, unix.Access(dir, unix.W_OK|unix.X_OK))
	}
	if err != nil {
		return failed(fmt.Sprintf("%s cannot be written: %v", e.StateDir, err), "run this as the daemon's user, or choose another --state-dir")
	}
	free := supply.Free
	detail := fmt.Sprintf("%.1f GB free for %s", float64(free)/(1<<30), e.StateDir)
	const remedy = "free some space, or choose a --state-dir on a larger disk"
	switch {
	case free < disk.LeastFree:
		return failed(detail, remedy)
	case free < disk.AmpleFree:
		return warning(detail, remedy)
	}
	return ok(detail)
}

func (e *exam) sandbox(ctx context.Context, scratch string) Verdict {
	box, err := e.OpenSandbox(ctx, filepath.Join(scratch, "tmp"))
	if err != nil {
		return failedWith(err, "correct `sandbox` in the config")
	}
	e.spaces.Sandbox, e.spaces.Images.Sandbox = box, box
	if box.Mode() == sandbox.Bubblewrap && !box.LayersCaches() {
		return warning(box.Describe()+" It has no overlay here, so an agent can write to the package cache that the checks use.",
			"install bubblewrap 0.11 or later, and keep the state directory and TMPDIR on a local file system")
	}
	if box.Mode() == sandbox.Bubblewrap {
		if !e.Config.Sandbox.ReadingShell {
			return ok(box.Describe() + " Drafts and reviews get no shell, since sandbox.reading_shell is off.")
		}
		return ok(box.Describe() + " Drafts and reviews get a shell.")
	}
	verdict := warning(box.Shortfall())
	verdict.Output = strings.Join(box.Rejected(), "\n")
	return verdict
}
