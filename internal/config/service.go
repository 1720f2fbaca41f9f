package config

import (
	"os"
	"syscall"
)

// Where configs/factory.service keeps its files.
const (
	serviceConfig         = "/etc/factory/factory.yaml"
	serviceCredentialsDir = "/etc/factory/credentials"
	serviceStateDir       = "/var/lib/factory"
)

// administers reports whether a state directory exists and is open to a user.
func administers(stateDir string, uid int) bool {
	owner, exists := ownerOf(stateDir)
	return exists && (uid == 0 || uid == owner)
}

func ownerOf(path string) (uid int, exists bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return int(info.Sys().(*syscall.Stat_t).Uid), true
}

// BelongsToService reports whether this is root looking at the state directory
// of the system service, which runs as another user.
func BelongsToService(stateDir string) bool {
	owner, _ := ownerOf(stateDir)
	return stateDir == serviceStateDir && os.Geteuid() == 0 && owner != 0
}

// serviceCredentials lets `sudo factory doctor` see the secrets that systemd gives the service.
func serviceCredentials() string {
	if dir, err := DefaultStateDir(); err == nil && BelongsToService(dir) {
		return serviceCredentialsDir
	}
	return ""
}
