package sandbox

import (
	"os"
	"path/filepath"
)

// pnpmStore is where pnpm keeps packages, within XDG_CACHE_HOME. Left to itself,
// it makes a new store in each project.
const pnpmStore = "pnpm-store"

// settleIn writes the settings that tools read from nowhere but the home. It
// replaces no file, and follows no link that an earlier run left to the outside.
func settleIn(home string, versions []byte) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return // the run reports a home that is missing
	}
	defer root.Close()
	for name, content := range map[string][]byte{
		versionsFile: versions,
		// Before version 11, pnpm shares its variables with npm, which warns of those that it does not know.
		".config/pnpm/rc": []byte("store-dir=${XDG_CACHE_HOME}/" + pnpmStore + "\n"),
	} {
		if len(content) == 0 || root.MkdirAll(filepath.Dir(name), 0o700) != nil {
			continue
		}
		if file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, _ = file.Write(content) // a tool that finds no setting falls back on its default
			file.Close()
		}
	}
}
