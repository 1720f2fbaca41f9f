package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"

	securejoin "github.com/cyphar/filepath-securejoin"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
	// entryBytes is the least that an entry counts for, so that the limit also bounds their number.
	entryBytes = 4 << 10
	// chunkBytes is how much is written between two looks at the disk.
	chunkBytes = 8 << 20
)

// unpacker lays an image's layers on one another. All that it makes belongs to factory's user.
type unpacker struct {
	root      *os.Root
	limit     int64
	taken     atomic.Int64
	checkDisk func() error
	ofLayer   map[string]bool // what the present layer holds, and the directories above that
}

func newUnpacker(dir string, limit int64, checkDisk func() error) (*unpacker, error) {
	root, err := os.OpenRoot(dir)
	return &unpacker{root: root, limit: limit, checkDisk: checkDisk}, err
}

func (u *unpacker) apply(ctx context.Context, layer v1.Layer) error {
	content, err := layer.Uncompressed()
	if err != nil {
		return err
	}
	defer content.Close()
	u.ofLayer = map[string]bool{}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err = errors.Join(err, context.Cause(ctx)); err != nil {
			return err
		}
		if err := u.take(max(header.Size, entryBytes)); err != nil {
			return err
		}
		if err := u.add(header, archive); err != nil {
			return fmt.Errorf("unpack %s: %w", header.Name, err)
		}
	}
	// The layer's digest is checked only at its very end.
	padding, err := io.Copy(io.Discard, io.LimitReader(content, u.limit+1))
	return errors.Join(err, u.take(padding))
}

func (u *unpacker) take(bytes int64) error {
	if bytes > u.limit || u.taken.Add(bytes) > u.limit {
		return tooLarge(u.limit)
	}
	return u.checkDisk()
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	name, err := u.locate(header.Name, header.Name)
	if err != nil || name == "." || header.Typeflag == tar.TypeXGlobalHeader {
		return err
	}
	dir, base := path.Dir(name), path.Base(name)
	if base == opaqueWhiteout {
		u.note(dir)
		return u.hideLower(dir)
	}
	if hidden, ok := strings.CutPrefix(base, whiteoutPrefix); ok {
		if hidden == "" || hidden == "." || hidden == ".." {
			return leavesRoot(header.Name)
		}
		return u.hideLower(path.Join(dir, hidden))
	}
	u.note(name)
	if present, err := u.root.Lstat(name); err != nil {
		if err := u.root.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	} else if present.IsDir() && header.Typeflag == tar.TypeDir {
		return nil
	} else if err := u.root.RemoveAll(name); err != nil { // writing over it would change its hard links too
		return err
	}
	return u.create(name, header, content)
}

// locate returns where a path of an entry lies. The links above it are followed as they
// would be inside the image, where /var/run may well lead to /run.
func (u *unpacker) locate(entry, name string) (string, error) {
	name = path.Clean(strings.TrimLeft(name, "/"))
	if !filepath.IsLocal(name) {
		return "", leavesRoot(entry)
	}
	dir, err := securejoin.SecureJoin(u.root.Name(), path.Dir(name))
	if err != nil {
		return "", err
	}
	return filepath.Rel(u.root.Name(), filepath.Join(dir, path.Base(name)))
}

// create makes no device and no pipe, and sets no setuid bit. The owner may always read and delete.
func (u *unpacker) create(name string, header *tar.Header, content io.Reader) error {
	mode := fs.FileMode(header.Mode) & 0o755
	switch header.Typeflag {
	case tar.TypeDir:
		return u.root.Mkdir(name, mode|0o700)
	case tar.TypeSymlink:
		if !path.IsAbs(header.Linkname) && !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)) {
			return leavesRoot(header.Name)
		}
		return u.root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		original, err := u.locate(header.Name, header.Linkname)
		if err != nil {
			return err
		}
		return u.root.Link(original, name)
	case tar.TypeReg, tar.TypeGNUSparse:
		if mode&0o111 != 0 {
			mode |= 0o100
		}
		if err := u.write(name, mode|0o600, content); err != nil {
			return err
		}
		return u.root.Chtimes(name, header.ModTime, header.ModTime) // Python's compiled files go by it
	}
	return nil
}

func (u *unpacker) write(name string, mode fs.FileMode, content io.Reader) error {
	file, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	for err == nil {
		if _, err = io.CopyN(file, content, chunkBytes); err == nil {
			err = u.checkDisk()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, file.Close())
}

func (u *unpacker) note(name string) {
	for ; !u.ofLayer[name]; name = path.Dir(name) {
		u.ofLayer[name] = true
	}
}

// hideLower removes what earlier layers have put at or below a path.
func (u *unpacker) hideLower(name string) error {
	if !u.ofLayer[name] {
		return u.root.RemoveAll(name)
	}
	if info, err := u.root.Lstat(name); err != nil || !info.IsDir() {
		return nil
	}
	entries, err := fs.ReadDir(u.root.FS(), name)
	for _, entry := range entries {
		err = errors.Join(err, u.hideLower(path.Join(name, entry.Name())))
	}
	return err
}

// addMountPoints makes the files that the sandbox covers with its own. A run can do without, but starts more slowly.
func (u *unpacker) addMountPoints() {
	_ = u.root.Mkdir("etc", 0o755)
	for _, name := range []string{"etc/hosts", "etc/passwd", "etc/group"} {
		_ = u.write(name, 0o644, strings.NewReader(""))
	}
}
