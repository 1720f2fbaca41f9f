package sandbox

import (
	"os"
	"slices"
)

// sandboxHostname is the machine's name as a run under bubblewrap sees it.
const sandboxHostname = "sandbox"

const hostsPath = "/etc/hosts"

// underBubblewrap has bubblewrap start a run's helper. It returns the variables that the run needs in its image.
func (s *Sandbox) underBubblewrap(r *run, files view, inside Spec) (imageEnv []string, err error) {
	if err := os.WriteFile(r.scratch.hosts(), r.egress.hostsFile(), 0o600); err != nil {
		return nil, err
	}
	r.plan.Listen = r.egress.addresses()
	moved, err := moveProject(files, r.spec, inside)
	if err != nil {
		return nil, err
	}
	image, imageEnv, err := s.enterImage(r, files, inside.Home)
	if err != nil {
		return nil, err
	}
	r.helper = slices.Concat([]string{s.bwrap}, bubblewrapArgs(image, files, moved, r.scratch), r.helper)
	return imageEnv, nil
}

// bubblewrapArgs builds a root that holds nothing but the view, on top of an image if there is
// one. The helper is its process 1, which nothing inside can kill and nothing inside outlives.
func bubblewrapArgs(image []string, files view, moved []string, scratch *scratch) []string {
	args := slices.Concat(
		[]string{"--unshare-all", "--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--hostname", sandboxHostname},
		image,
		[]string{"--proc", "/proc", "--dev", "/dev", "--bind", scratch.tmp(), "/tmp"})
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
	if len(image) > 0 {
		args = append(args, "--ro-bind", scratch.hosts(), hostsPath)
	} else if hosts, _, err := resolve(hostsPath); err == nil {
		args = append(args, "--ro-bind", scratch.hosts(), hosts)
	}
	return slices.Concat(args, moved, seal, []string{"--"})
}
