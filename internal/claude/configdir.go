package claude

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Names in a config directory.
const (
	conversationsDir = "projects"
	shellEnvFile     = "shell-env.sh"
)

// HasSession reports whether configDir holds the session's conversation. If it
// does, the session can only be resumed; if not, it can only be started.
func HasSession(configDir, sessionID string) bool {
	dir := filepath.Join(configDir, conversationsDir)
	projects, _ := os.ReadDir(dir) // what cannot be read cannot be resumed
	for _, project := range projects {
		if _, err := os.Lstat(filepath.Join(dir, project.Name(), sessionID+".jsonl")); err == nil {
			return true
		}
	}
	return false
}

// writeShellEnv writes the script that Claude Code reads before each command. It sets a repository's
// variables, so that NODE_OPTIONS or LD_PRELOAD can serve a test suite and still never reach Claude Code.
// It drops those of the pass, with which a project's own tests would call the model at the run's cost.
func writeShellEnv(dir string, passEnv []string, env map[string]string) error {
	var script strings.Builder
	for _, variable := range passEnv {
		name, _, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "unset %s\n", name)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fmt.Fprintf(&script, "export %s='%s'\n", name, strings.ReplaceAll(env[name], "'", `'\''`))
	}
	return os.WriteFile(filepath.Join(dir, shellEnvFile), []byte(script.String()), 0o600)
}
