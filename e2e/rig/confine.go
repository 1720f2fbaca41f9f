package rig

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/atelier-works/factory/internal/testkit"
)

// Confinement is what a small host has.
type Confinement struct {
	// DiskBytes is the size of the tmpfs that holds the state directory. The default is 1 GiB.
	DiskBytes int64
	// Processes, if set, is the most processes and threads that the daemon and all below it
	// may have. The world needs PrivateDatabase, since the daemon may run as another user.
	Processes int
}

// NewSmallDaemon is NewDaemon in namespaces of its own, which takes Linux but no root and no control group.
// Its disk outlasts restarts. From outside, the state directory is a link into it.
func (w *World) NewSmallDaemon(small Confinement) *Daemon {
	w.T.Helper()
	d := w.NewDaemon()
	dir, isRoot := filepath.Dir(d.ConfigPath), os.Geteuid() == 0
	disk := filepath.Join(dir, "disk")
	script := fmt.Sprintf("mount -t tmpfs -o size=%d,mode=1777 disk %q\n", cmp.Or(small.DiskBytes, 1<<30), disk)
	create, enter := []string{"--mount"}, []string{"--mount"}
	if !isRoot {
		create, enter = append(create, "--map-current-user", "--keep-caps"), append(enter, "--user", "--preserve-credentials")
	}
	var launcher []string
	if small.Processes > 0 {
		// The user's other processes are out of sight, and so out of the count.
		create, enter = append(create, "--pid", "--fork", "--mount-proc"), append(enter, "--pid")
		launcher, d.forks = []string{testkit.Program(w.T, "prlimit"), "--nproc=" + strconv.Itoa(small.Processes)}, true
		if isRoot { // whom the limit does not bind
			mounts, asUser := d.handToNewUser(dir)
			script, launcher = script+mounts, append(launcher, asUser...)
		}
	}
	d.check(os.Mkdir(disk, 0o755))
	holder := strconv.Itoa(d.holdNamespaces(create, script))
	d.StateDir = filepath.Join(disk, "state")
	d.check(os.Symlink(filepath.Join("/proc", holder, "root", d.StateDir), d.StateDir))
	d.Launcher = slices.Concat([]string{testkit.Program(w.T, "nsenter"), "--target", holder}, enter, launcher)
	return d
}

// holdNamespaces runs a script in new namespaces, and returns a process that stays in them until the test ends.
func (d *Daemon) holdNamespaces(flags []string, script string) int {
	d.T.Helper()
	var complaints bytes.Buffer
	cmd := exec.Command(testkit.Program(d.T, "unshare"), append(flags, "sh", "-ec", script+"echo; read -r _")...)
	cmd.Stderr = &complaints
	stdin, stdout := Must(cmd.StdinPipe()), Must(cmd.StdoutPipe())
	d.check(cmd.Start())
	end := func() { _, _ = stdin.Close(), cmd.Wait() }
	if _, err := bufio.NewReader(stdout).ReadByte(); err != nil {
		end()
		d.T.Fatalf("make the namespaces: %s", &complaints)
	}
	d.T.Cleanup(func() {
		if d.Running() { // it would die with them
			d.Signal(syscall.SIGCONT)
			d.Stop()
		}
		end()
	})
	if d.forks {
		return descendants(cmd.Process.Pid)[0].PID
	}
	return cmd.Process.Pid
}

// handToNewUser returns the mounts that put the programs within reach of a user who
// exists only in the namespaces, and the launcher that becomes that user.
func (d *Daemon) handToNewUser(dir string) (mounts string, launcher []string) {
	user := 1_000_000 + rand.IntN(1_000_000)
	binary, agent := filepath.Join(dir, "factory"), filepath.Join(dir, "claude")
	mounts = fmt.Sprintf("mount --bind %q %q\n", Binary(), binary)
	accounts := filepath.Join(dir, "passwd") // PostgreSQL wants its user to have a name
	d.check(os.WriteFile(accounts, fmt.Appendf(nil, "factory:x:%d:%d::%s:/bin/sh\n", user, user, d.Home), 0o644))
	mounts += fmt.Sprintf("mount --bind %q /etc/passwd\n", accounts)
	var standIn []byte
	if d.Model != nil {
		mounts += fmt.Sprintf("mount --bind %q %q\n", d.Config.Claude.Command, agent)
	} else {
		standIn = bytes.ReplaceAll(Must(os.ReadFile(d.Config.Claude.Command)), []byte(Binary()), []byte(binary))
	}
	d.Config.Claude.Command = agent
	d.check(errors.Join(
		os.WriteFile(binary, nil, 0o755), os.WriteFile(agent, standIn, 0o755), os.Chown(d.Home, user, user), os.Chown(d.ConfigPath, user, user)))
	id := strconv.Itoa(user)
	return mounts, []string{testkit.Program(d.T, "setpriv"), "--reuid", id, "--regid", id, "--clear-groups", "sh", "-c", `shift; exec "$0" "$@"`, binary}
}

func (d *Daemon) check(err error) {
	d.T.Helper()
	if err != nil {
		d.T.Fatal(err)
	}
}

func (d *Daemon) filler() string { return filepath.Join(d.StateDir, "filler") }

// FillDisk leaves not one block free on the disk of a small daemon, as another program on its host might.
func (d *Daemon) FillDisk() {
	d.T.Helper()
	if info, err := os.Lstat(d.StateDir); err != nil || info.Mode()&os.ModeSymlink == 0 {
		d.T.Fatal("only the disk of NewSmallDaemon may be filled")
	}
	file := Must(os.OpenFile(d.filler(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600))
	defer file.Close()
	block := make([]byte, 1<<20)
	var err error
	for err == nil {
		_, err = file.Write(block)
	}
	Equal(d.T, "the disk is full", errors.Is(err, syscall.ENOSPC), true)
}

// FreeDisk undoes FillDisk.
func (d *Daemon) FreeDisk() {
	d.T.Helper()
	d.check(os.Remove(d.filler()))
}
