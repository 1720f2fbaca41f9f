package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// loanDir holds what the host lends to a run in an image.
const loanDir = projectRoot + "/host"

// loans are the files of the host that a run needs in an image.
type loans struct {
	image  *Image
	args   []string // for bubblewrap
	points []mountPoint
	env    []string
}

func (l *loans) lend(file, at string) string {
	l.args, l.points = append(l.args, "--ro-bind", file, at), append(l.points, mountPoint{path: at})
	return at
}

// enterImage changes the paths of a run's helper and program to those inside its image, if it has one.
// It returns the arguments with which bubblewrap makes the root, and the variables that go with them.
func (s *Sandbox) enterImage(r *run, files view, home string) (root, env []string, err error) {
	if r.spec.Image == nil {
		return nil, nil, nil
	}
	l := &loans{image: r.spec.Image}
	helper, err := linkageOf(s.executable)
	if err != nil {
		return nil, nil, fmt.Errorf("finding the libraries of factory's own executable: %w", err)
	}
	r.helper = append(l.helper(s.executable, helper), r.helper[1:]...)
	if r.plan.Path, err = l.program(r.spec.Path, files); err != nil {
		return nil, nil, fmt.Errorf("finding the libraries of %s: %w", r.spec.Path, err)
	}
	if err := l.account(r.scratch, home); err != nil {
		return nil, nil, err
	}
	root, err = l.image.show("/", append(mountPoints(files), l.points...))
	return append(root, l.args...), l.env, err
}

// helper returns the command line that starts factory's executable with none of the image's code.
func (l *loans) helper(executable string, needs linkage) []string {
	const dir = loanDir + "/helper"
	command := []string{l.lend(executable, dir+"/factory")}
	if needs.loader == "" {
		return command
	}
	for _, library := range needs.libraries {
		l.lend(library, path.Join(dir, "lib", path.Base(library)))
	}
	return append([]string{l.lend(needs.loader, dir+"/loader"), "--library-path", dir + "/lib"}, command...)
}

// program returns where a run finds its program, which is the host's if the view shows it.
// An agent starts its own executable again, so it cannot be started through a loader as the helper is.
// It runs on the image's C library, or finds the host's at its usual paths if the image has another kind.
func (l *loans) program(name string, files view) (string, error) {
	if !path.IsAbs(name) || !files.shows(name) {
		return name, nil
	}
	if loader := loaderOf(name); loader != "" && !l.image.hasFile(loader) {
		needs, err := linkageOf(name)
		if err != nil {
			return "", err
		}
		for _, file := range append(needs.libraries, loader) {
			dir, err := l.image.onHost(path.Dir(file))
			if err != nil {
				return "", err
			}
			l.lend(file, path.Join("/", strings.TrimPrefix(dir, l.image.Root), path.Base(file)))
		}
	}
	if files.above(name) != hidden {
		return name, nil
	}
	delete(files.paths, name) // its own directory, such as /usr/bin, is the image's
	return l.lend(name, path.Join(loanDir, "bin", path.Base(name))), nil
}

// account gives the run's user a name and its home, which Java, ssh and others take from /etc/passwd.
func (l *loans) account(scratch *scratch, home string) error {
	uid, gid := strconv.Itoa(os.Getuid()), strconv.Itoa(os.Getgid())
	user := "factory"
	if uid == "0" {
		user = "root"
	}
	l.env = append(l.env, "USER="+user, "LOGNAME="+user)
	return errors.Join(
		l.withEntry(scratch, "/etc/passwd", []string{user, "x", uid, gid, "", home, shellPath(l.image)}),
		l.withEntry(scratch, "/etc/group", []string{user, "x", gid, ""}))
}

// withEntry lends a copy of one of the image's tables of accounts, in which an entry comes first and so wins.
func (l *loans) withEntry(scratch *scratch, table string, entry []string) error {
	const largest = 1 << 20
	var entries []byte
	if own, err := l.image.onHost(table); err == nil {
		if info, err := os.Lstat(own); err == nil && info.Size() <= largest {
			entries, _ = os.ReadFile(own) // an image need have none
		}
	}
	file := filepath.Join(scratch.dir, path.Base(table))
	l.lend(file, table)
	return os.WriteFile(file, append([]byte(strings.Join(entry, ":")+"\n"), entries...), 0o600)
}
