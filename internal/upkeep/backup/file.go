// Package backup copies factory's database to a file and back.
//
// It speaks COPY itself instead of running pg_dump, which refuses a server that
// is newer than it is. A backup therefore holds rows only, and fits any version
// of PostgreSQL; the tables come from the migrations in the binary.
//
// A file is a zip archive, followed by a line with the archive's SHA-256:
//
//	manifest.json   the versions, the tables with their columns, the sequences
//	tables/NAME     a table's rows, in COPY's text format
package backup

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"time"
)

const (
	// format changes when an older factory could misread a file.
	format       = 1
	manifestName = "manifest.json"
	tablesDir    = "tables/"

	// extension ends the name of a scheduled backup.
	extension = ".backup"
	// partial ends the name of a file that is still being written.
	partial = ".partial"
)

type manifest struct {
	Format    int        `json:"format"`
	Schema    int64      `json:"schema"` // the last migration applied
	Factory   string     `json:"factory"`
	TakenAt   time.Time  `json:"taken_at"`
	Tables    []table    `json:"tables"`
	Sequences []sequence `json:"sequences"`
}

type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
}

type sequence struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

func checksumLine(sum hash.Hash) string { return fmt.Sprintf("\nsha256:%x\n", sum.Sum(nil)) }

// Info describes a backup.
type Info struct {
	File    string    `json:"file"`
	Bytes   int64     `json:"bytes"`
	TakenAt time.Time `json:"taken_at"`
	Items   int64     `json:"items"`
}

// File is a backup whose checksum is right.
type File struct {
	Info
	file     *os.File
	archive  *zip.Reader
	manifest manifest
}

// Open checks that a file is a whole backup, and that this factory can restore it. The caller must Close it.
func Open(path string) (*File, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	known, err := schemaVersions()
	if err == nil && (f.manifest.Format > format || f.manifest.Schema > known[len(known)-1].version) {
		err = fmt.Errorf("%s was made by a newer factory (%s); upgrade this one to restore it", path, f.manifest.Factory)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the backup: %w", err)
	}
	f := &File{Info: Info{File: path}, file: file}
	if err := f.verify(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s is damaged, or is no backup of factory (%w); use another", path, err)
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() { _ = f.file.Close() }

func (f *File) verify() error {
	stat, err := f.file.Stat()
	if err != nil {
		return err
	}
	sum := sha256.New()
	archiveBytes := stat.Size() - int64(len(checksumLine(sum)))
	if _, err := io.CopyN(sum, f.file, max(archiveBytes, 0)); err != nil {
		return err
	}
	line, err := io.ReadAll(io.LimitReader(f.file, 1<<10))
	if err != nil {
		return err
	}
	if string(line) != checksumLine(sum) {
		return errors.New("it does not end in its checksum")
	}
	if f.archive, err = zip.NewReader(f.file, archiveBytes); err != nil {
		return err
	}
	entry, err := f.archive.Open(manifestName)
	if err != nil {
		return err
	}
	defer entry.Close()
	if err := json.NewDecoder(entry).Decode(&f.manifest); err != nil {
		return err
	}
	f.Bytes, f.TakenAt = stat.Size(), f.manifest.TakenAt
	for _, t := range f.manifest.Tables {
		if t.Name == "work_items" {
			f.Items = t.Rows
		}
	}
	return nil
}

// Save has write produce a backup, and puts it at path once it is whole, checked and on disk.
// Until then, an earlier file at path is left as it is.
func Save(path string, write func(io.Writer) error) (Info, error) {
	if stat, err := os.Stat(path); err == nil && !stat.Mode().IsRegular() {
		return Info{}, fmt.Errorf("%s is not a plain file; name a file to write, such as factory%s", path, extension)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*"+partial) // with mode 0600
	if err != nil {
		return Info{}, fmt.Errorf("write %s: %w; choose a directory that exists and can be written", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return Info{}, err
	}
	written, err := open(draft.Name())
	if err != nil {
		return Info{}, fmt.Errorf("check what was written: %w", err)
	}
	written.Close()
	if err := os.Rename(draft.Name(), path); err != nil {
		return Info{}, err
	}
	written.File = path
	return written.Info, syncDir(filepath.Dir(path))
}

// syncDir makes a rename outlast a power cut, before any older backup is deleted.
func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
