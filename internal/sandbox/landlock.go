package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// landlockRule grants access to a file, or to a directory and all beneath it.
type landlockRule struct {
	Path     string
	Access   access
	IsDir    bool
	ListOnly bool // names, but no contents
}

// landlockRules turns a view into rules. /dev/shm and /dev/pts are left out:
// they cannot be made private, and hold the database's shared memory and the
// operator's terminal.
func landlockRules(files view, tmp string) ([]landlockRule, error) {
	// The first version forbids every move between directories, which no build survives.
	if landlockVersion() < 2 {
		return nil, errors.New("the kernel offers no Landlock of version 2 or later")
	}
	rules := []landlockRule{
		{Path: tmp, Access: writable, IsDir: true},
		{Path: "/proc", Access: readable, IsDir: true}, // Landlock itself guards other processes' memory
	}
	for _, device := range []string{"null", "zero", "full", "random", "urandom"} {
		rules = append(rules, landlockRule{Path: "/dev/" + device, Access: writable})
	}
	mounts := files.mounts()
	var holes []mount
	for _, m := range mounts {
		if m.access == hidden {
			holes = append(holes, m)
		}
	}
	for _, m := range mounts {
		if m.access != hidden {
			rules = append(rules, rulesAround(m, holes)...)
		}
	}
	return rules, nil
}

// rulesAround grants m without its holes. Landlock has no rule that denies, so
// a directory with a hole in it is granted entry by entry.
func rulesAround(m mount, holes []mount) []landlockRule {
	holes = slices.DeleteFunc(slices.Clone(holes), func(hole mount) bool { return !within(hole.path, m.path) })
	if len(holes) == 0 {
		return []landlockRule{{Path: m.path, Access: m.access, IsDir: m.isDir}}
	}
	if slices.ContainsFunc(holes, func(hole mount) bool { return hole.path == m.path }) {
		return nil
	}
	var rules []landlockRule
	if !slices.ContainsFunc(holes, func(hole mount) bool { return hole.isDir }) {
		rules = append(rules, landlockRule{Path: m.path, ListOnly: true})
	}
	entries, _ := os.ReadDir(m.path) // what the daemon cannot list stays closed
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 { // a rule on a link would open its target
			child := mount{filepath.Join(m.path, entry.Name()), m.access, entry.IsDir()}
			rules = append(rules, rulesAround(child, holes)...)
		}
	}
	return rules
}
