package gitwt

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// maxPointer is Git LFS's own limit for a pointer, in bytes.
const maxPointer = 1024

var pointerText = regexp.MustCompile(`\Aversion https://(?:git-lfs|hawser)\.github\.com/spec/v1\r?\n(?:ext-\S+ \S+\r?\n)*oid sha256:([0-9a-f]{64})\r?\nsize (\d{1,15})\s*\z`)

// Pointer is a file whose content Git LFS holds.
type Pointer struct {
	Path string `json:"-"`
	Blob string `json:"-"` // the id of the pointer itself
	OID  string `json:"oid"`
	Size int64  `json:"size"`
}

// pointers returns the LFS files among a commit's entries, by path.
func (m *Mirror) pointers(ctx context.Context, sha string, entries map[string]entry) ([]Pointer, error) {
	var ids []string
	for name, e := range entries {
		if path.Base(name) == ".gitattributes" && e.isBlob() {
			ids = append(ids, e.ID)
		}
	}
	attributes, err := m.blobs(ctx, ids)
	mentionsLFS := func(id string) bool { return bytes.Contains(attributes[id], []byte("filter=lfs")) }
	if err != nil || !slices.ContainsFunc(ids, mentionsLFS) {
		return nil, err
	}
	filters, err := m.Attribute(ctx, sha, "filter", slices.Collect(maps.Keys(entries)))
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(filters, func(name, filter string) bool {
		return filter != "lfs" || !entries[name].isBlob() || entries[name].Mode == modeSymlink
	})
	ids = nil
	for name := range filters {
		ids = append(ids, entries[name].ID)
	}
	parsed, err := m.ReadPointers(ctx, ids)
	var pointers []Pointer
	for _, name := range slices.Sorted(maps.Keys(filters)) {
		if p, ok := parsed[entries[name].ID]; ok {
			pointers = append(pointers, Pointer{Path: name, Blob: entries[name].ID, OID: p.OID, Size: p.Size})
		}
	}
	return pointers, err
}

// ReadPointers returns, by id, those of some blobs that are LFS pointers. They have no Path and no Blob.
func (m *Mirror) ReadPointers(ctx context.Context, ids []string) (map[string]Pointer, error) {
	sizes, err := m.blobSizes(ctx, ids)
	if err != nil {
		return nil, err
	}
	texts, err := m.blobs(ctx, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return sizes[id] > maxPointer }))
	pointers := map[string]Pointer{}
	for id, text := range texts {
		if match := pointerText.FindSubmatch(text); match != nil {
			size, _ := strconv.ParseInt(string(match[2]), 10, 64) // the pattern allows no overflow
			pointers[id] = Pointer{OID: string(match[1]), Size: size}
		}
	}
	return pointers, err
}

func (m *Mirror) largeDir() string { return filepath.Join(m.dir, "lfs") }

func (m *Mirror) largeFile(p Pointer) string { return filepath.Join(m.largeDir(), p.OID) }

// pruneLarge deletes the LFS files that no tree has been given since a time.
func (m *Mirror) pruneLarge(since time.Time) {
	files, _ := os.ReadDir(m.largeDir()) // most mirrors have none
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.ModTime().Before(since) {
			_ = os.Remove(filepath.Join(m.largeDir(), file.Name())) // the next pruning tries again
		}
	}
}

// matches reports whether r holds the pointer's content.
func (p Pointer) matches(r io.Reader) (bool, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, io.LimitReader(r, p.Size+1))
	return size == p.Size && hex.EncodeToString(sum.Sum(nil)) == p.OID, err
}

// isAsFetched reports whether a path holds the LFS file that was put there.
func (t *Tree) isAsFetched(name string) bool {
	pointer, isLarge := t.state.Large[name]
	if !isLarge || !t.kindOf(name).IsRegular() {
		return false
	}
	file, err := os.Open(t.path(name))
	if err != nil {
		return false // git reports what cannot be read
	}
	defer file.Close()
	same, _ := pointer.matches(file)
	return same
}

// placeLarge replaces pointers with their content. The index keeps the pointers.
func (t *Tree) placeLarge(pointers []Pointer) error {
	t.state.Large = map[string]Pointer{}
	for _, p := range pointers {
		if !t.kindOf(p.Path).IsRegular() { // setup has removed it
			continue
		}
		if err := t.placeLargeFile(p); err != nil {
			return fileError("check out the LFS file "+p.Path, err)
		}
		t.state.Large[p.Path] = p
	}
	return nil
}

func (t *Tree) placeLargeFile(p Pointer) error {
	info, err := os.Lstat(t.path(p.Path))
	if err != nil {
		return err
	}
	content, err := os.Open(t.mirror.largeFile(p))
	if err != nil {
		return err
	}
	defer content.Close()
	return t.place(p.Path, content, info.Mode().Perm())
}

func (t *Tree) largePaths() []string { return slices.Collect(maps.Keys(t.state.Large)) }
