package sandbox

import (
	"io/fs"
	"os"
	"path"
	"slices"
)

// mountPoint is a place that the sandbox fills.
type mountPoint struct {
	path string
	kind fs.FileMode // a directory, a link, or 0 for a file
}

// mountPoints returns the places that bubblewrapArgs fills.
func mountPoints(files view) []mountPoint {
	points := []mountPoint{{"/proc", fs.ModeDir}, {"/dev", fs.ModeDir}, {"/tmp", fs.ModeDir}, {projectRoot, fs.ModeDir}, {path: hostsPath}}
	for _, m := range files.mounts() {
		point := mountPoint{path: m.path}
		if m.isDir {
			point.kind = fs.ModeDir
		}
		points = append(points, point)
	}
	for _, link := range files.missingLinks() {
		points = append(points, mountPoint{link.path, fs.ModeSymlink})
	}
	return points
}

// show returns the arguments with which bubblewrap shows the entries of one of the image's directories.
//
// An image is read-only, so a directory that lacks a mount point is put together from its entries.
// A link on the way to a mount point is left out: bubblewrap would follow it before the walls are up.
func (i *Image) show(dir string, points []mountPoint) (args []string, err error) {
	entries, err := os.ReadDir(i.Root + dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		below := slices.DeleteFunc(slices.Clone(points), func(p mountPoint) bool { return !within(p.path, name) })
		switch {
		case slices.ContainsFunc(below, func(p mountPoint) bool { return p.path == name }):
		case len(below) == 0 && entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(i.Root + name)
			if err != nil {
				return nil, err
			}
			args = append(args, "--symlink", target, name)
		case !slices.ContainsFunc(below, i.lacks):
			args = append(args, "--ro-bind", i.Root+name, name)
		case entry.IsDir():
			inner, err := i.show(name, below)
			if err != nil {
				return nil, err
			}
			args = append(args, inner...)
		}
	}
	return args, nil
}

// lacks reports whether a mount point is absent from the image, is of another kind or lies behind a link.
func (i *Image) lacks(point mountPoint) bool {
	found, err := i.onHost(point.path)
	if err != nil || found != i.Root+point.path {
		return true
	}
	info, err := os.Lstat(found)
	return err != nil || info.Mode().Type() != point.kind
}
