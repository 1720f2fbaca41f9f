package backup

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/db/embedded/pgtest"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/migrations"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func connect(t *testing.T, url, id string) *db.DB {
	t.Helper()
	database := must(db.Open(t.Context(), secret.New(url), id, &secret.Masker{}))
	t.Cleanup(database.Close)
	return database
}

func empty(t *testing.T) *db.DB {
	t.Helper()
	return connect(t, pgtest.URL(t), "test")
}

func query(t *testing.T, database *db.DB, statement string) (text string) {
	t.Helper()
	check(t, database.Pool.QueryRow(t.Context(), statement).Scan(&text))
	return text
}

// The first item refers to the second, and the text has all that COPY has to escape.
const someRows = `
	INSERT INTO work_items (kind, number, cycle, status, title, body, author, url, actor, triggered_at)
	SELECT 'issue', n, 1, 'implementing', E'tab\t line\n \\. \\N 日本語', '', '', '', '', clock_timestamp() FROM generate_series(1, 2) n;
	UPDATE work_items SET parent_id = 2 WHERE id = 1;
	INSERT INTO item_images (item_id, name, content) VALUES (1, 'a.png', '\x00ff0a5c');
	INSERT INTO flow_runs (flow, key, input, lane, party, job_id, started) VALUES ('implement', 'item-1', '', 'agent', 0, 7, true);
	INSERT INTO instances (id, host, version, slots, sandbox) VALUES ('old', '', '', 1, '')`

const dump = `SELECT (SELECT json_agg(w ORDER BY id)::text FROM work_items w) || (SELECT json_agg(i)::text FROM item_images i)`

func filled(t *testing.T) *db.DB {
	t.Helper()
	database := pgtest.Migrated(t)
	must(database.Pool.Exec(t.Context(), someRows))
	return database
}

func save(t *testing.T, database *db.DB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.backup")
	must(Save(path, func(to io.Writer) error { return Write(t.Context(), database, "v1", to) }))
	return path
}

func restore(t *testing.T, path string, database *db.DB) error {
	t.Helper()
	file, err := Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Restore(t.Context(), database)
}

// altered copies a backup with text replaced in one entry, and a checksum that fits.
func altered(t *testing.T, path, name, before, after string) string {
	t.Helper()
	original := must(Open(path))
	defer original.Close()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for _, entry := range original.archive.File {
		text := string(must(io.ReadAll(must(entry.Open()))))
		if entry.Name == name {
			text = strings.Replace(text, before, after, 1)
		}
		must(io.WriteString(must(archive.Create(entry.Name)), text))
	}
	check(t, archive.Close())
	sum := sha256.New()
	sum.Write(content.Bytes())
	path = filepath.Join(t.TempDir(), "altered.backup")
	check(t, os.WriteFile(path, append(content.Bytes(), checksumLine(sum)...), 0o600))
	return path
}

func TestRestore(t *testing.T) {
	source := filled(t)
	path := save(t, source)

	t.Run("gives back the rows, with no instance and no job", func(t *testing.T) {
		target := empty(t)
		check(t, restore(t, path, target))
		check(t, target.Migrate(t.Context()))
		if got, want := query(t, target, dump), query(t, source, dump); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
		const keys = "SELECT count(*)::text FROM pg_constraint WHERE connamespace = 'factory'::regnamespace"
		if got, want := query(t, target, keys), query(t, source, keys); got != want {
			t.Errorf("%s constraints, want %s", got, want)
		}
		if got := query(t, target, "SELECT concat((SELECT count(*) FROM instances), job_id, wake_at <= now()) FROM flow_runs"); got != "0t" {
			t.Errorf("instances, job and due: %s", got)
		}
		wantError(t, restore(t, path, target), "holds data")
	})
	t.Run("replaces unused tables, once their daemon has stopped", func(t *testing.T) {
		url := pgtest.URL(t)
		daemon, target := connect(t, url, "daemon"), connect(t, url, "test")
		check(t, daemon.Migrate(t.Context()))
		wantError(t, restore(t, path, target), "a daemon is using")
		must(target.Pool.Exec(t.Context(), `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
			WHERE datname = current_database() AND application_name = 'factory daemon'`))
		check(t, restore(t, path, target))
	})
	t.Run("leaves nothing when it fails half way", func(t *testing.T) {
		target := empty(t)
		wantError(t, restore(t, altered(t, path, tablesDir+"work_items", "\t", "\t\t"), target), "restore table work_items")
		if got := query(t, target, "SELECT count(*)::text FROM pg_namespace WHERE nspname = 'factory'"); got != "0" {
			t.Error("the schema was left behind")
		}
	})
	t.Run("refuses what is newer", func(t *testing.T) {
		for _, field := range []string{`"format":`, `"schema":`} {
			_, err := Open(altered(t, path, manifestName, field, field+"99"))
			wantError(t, err, "newer factory")
		}
	})
	t.Run("refuses any changed or missing byte", func(t *testing.T) {
		whole, damaged := must(os.ReadFile(path)), filepath.Join(t.TempDir(), "damaged")
		for at := 0; at < len(whole); at += 97 {
			flipped := bytes.Clone(whole)
			flipped[at] ^= 1
			for _, content := range [][]byte{flipped, whole[:at]} {
				check(t, os.WriteFile(damaged, content, 0o600))
				_, err := Open(damaged)
				wantError(t, err, "is damaged")
			}
		}
	})
}

func TestRestoreUpgradesAnOlderSchema(t *testing.T) {
	old, target := empty(t), empty(t)
	must(old.Pool.Exec(t.Context(), "CREATE SCHEMA factory"))
	pool := stdlib.OpenDBFromPool(old.Pool)
	defer pool.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, pool, migrations.Files)).UpTo(t.Context(), 4))
	must(old.Pool.Exec(t.Context(), someRows))

	check(t, restore(t, save(t, old), target))
	check(t, target.Migrate(t.Context()))
	if got := query(t, target, "SELECT concat((SELECT count(*) FROM work_items), (SELECT count(*) FROM audit_reports))"); got != "20" {
		t.Errorf("items and reports: %s", got)
	}
}

// busyWriter commits a change as soon as the backup has begun to flow.
type busyWriter struct {
	io.Writer
	change func()
}

func (w *busyWriter) Write(data []byte) (int, error) {
	w.change()
	w.change = func() {}
	return w.Writer.Write(data)
}

func TestBackupIsOfOneMoment(t *testing.T) {
	source, path := filled(t), filepath.Join(t.TempDir(), "test.backup")
	// Enough, in a table that comes early, to fill the buffers before the items are read.
	must(source.Pool.Exec(t.Context(), "INSERT INTO config_snapshots (digest, config) SELECT gen_random_uuid(), '' FROM generate_series(1, 20000)"))
	info := must(Save(path, func(to io.Writer) error {
		return Write(t.Context(), source, "v1", &busyWriter{to, func() { must(source.Pool.Exec(t.Context(), "DELETE FROM work_items")) }})
	}))
	if info.Items != 2 {
		t.Errorf("the backup has %d items, want the 2 that there were when it began", info.Items)
	}
}

func TestFailedSaveKeepsTheEarlierFile(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "test.backup")
	check(t, os.WriteFile(path, []byte("earlier"), 0o600))
	for _, ending := range []error{errors.New("cut off"), nil} {
		_, err := Save(path, func(to io.Writer) error {
			must(io.WriteString(to, "half"))
			return ending
		})
		if err == nil || string(must(os.ReadFile(path))) != "earlier" || len(must(os.ReadDir(dir))) != 1 {
			t.Errorf("error %v, files %v", err, must(os.ReadDir(dir)))
		}
	}
}
