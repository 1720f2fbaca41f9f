package embedded

import (
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// makeHome creates the server's directory. PostgreSQL refuses to run as root,
// so root gives the directory to another user, whom makeHome returns.
func makeHome(home string) (*syscall.Credential, error) {
	if err := os.MkdirAll(home, 0o700); err != nil || os.Geteuid() != 0 {
		return nil, err
	}
	info, err := os.Stat(home)
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	account, err := unprivileged()
	if err == nil {
		err = giveAway(home, account)
	}
	if err != nil {
		return nil, fmt.Errorf("hand %s to a user other than root: %w: "+
			"run factory as an ordinary user, or set FACTORY_DATABASE_URL", home, err)
	}
	return account, nil
}

// giveAway includes what home holds, which is root's after root copied it.
// Home itself comes last, so that its new owner cannot interfere.
func giveAway(home string, account *syscall.Credential) error {
	uid, gid := int(account.Uid), int(account.Gid)
	err := filepath.WalkDir(home, func(path string, _ os.DirEntry, err error) error {
		if err != nil || path == home {
			return err
		}
		return os.Lchown(path, uid, gid)
	})
	if err != nil {
		return err
	}
	return os.Chown(home, uid, gid)
}

func unprivileged() (*syscall.Credential, error) {
	for _, name := range []string{"postgres", "_postgres", "nobody"} {
		found, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseInt(found.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(found.Gid, 10, 64)
		return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
	}
	return nil, errors.New("there is no user postgres or nobody")
}

// inheritedHome is the server's directory as a program reaches it through the
// descriptor that it inherits. That way needs no permission on the directories
// above, such as /root.
const inheritedHome = "/proc/self/fd/3"

func (c *cluster) usesInheritedHome() bool {
	if c.account == nil {
		return false
	}
	_, err := os.Stat(filepath.Dir(inheritedHome))
	return err == nil
}

// inside returns the path by which the server's programs reach a file of theirs.
func (c *cluster) inside(name string) string {
	if c.usesInheritedHome() {
		return filepath.Join(inheritedHome, name)
	}
	return c.home(name)
}
