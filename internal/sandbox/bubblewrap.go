package sandbox

import (
	"os"
	"slices"
)

// sandboxHostname is the machine's name as a run under bubblewrap sees it.
const sandboxHostname = "sandbox"

// bubblewrapArgs builds a root that holds nothing but the view. The helper is
// its process 1, which nothing inside can kill and nothing inside outlives.
func bubblewrapArgs(files view, moved []string, scratch *scratch) []string {
	args := []string{
		"--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--hostname", sandboxHostname,
		"--proc", "/proc", "--dev", "/dev", "--bind", scratch.tmp(), "/tmp",
	}
	// These turn read-only last, once the mount points inside them are made.
	seal := []string{"--remount-ro", "/"}
	for _, m := range files.mounts() {
		switch {
		case m.access == writable:
			args = append(args, "--bind", m.path, m.path)
		case m.access == readable:
			args = append(args, "--ro-bind", m.path, m.path)
		case m.isDir:
			args = append(args, "--tmpfs", m.path)
			seal = append(seal, "--remount-ro", m.path)
		default:
			args = append(args, "--ro-bind", os.DevNull, m.path)
		}
	}
	for _, link := range files.missingLinks() {
		args = append(args, "--symlink", link.target, link.path)
	}
	if hosts, _, err := resolve("/etc/hosts"); err == nil {
		args = append(args, "--ro-bind", scratch.hosts(), hosts)
	}
	return slices.Concat(args, moved, seal, []string{"--"})
}
