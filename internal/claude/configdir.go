package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/dirs"
)

// Names in a config directory.
const (
	conversationsDir = "projects"
	shellEnvFile     = "shell-env.sh"
)

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	reservedName = regexp.MustCompile(`(?i)^(ANTHROPIC_.*|CLAUDE_.*|(HTTPS?|ALL|NO)_PROXY)$`)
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

// clearConfigDir leaves only the conversations in dir. The commands of an earlier run
// could write there, and Claude Code would take what they left for its own settings.
func clearConfigDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Name() == conversationsDir && entry.IsDir() {
			continue
		}
		if err := dirs.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// writeShellEnv writes the script that Claude Code reads before each command. It sets a repository's
// variables, so that NODE_OPTIONS or LD_PRELOAD can serve a test suite and still never reach Claude Code.
// It drops those of the pass, with which a project's own tests would call the model at the run's cost.
func writeShellEnv(dir string, passEnv, env []string) error {
	var script strings.Builder
	for _, variable := range passEnv {
		name, _, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "unset %s\n", name)
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if variableName.MatchString(name) && !reservedName.MatchString(name) {
			fmt.Fprintf(&script, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
		}
	}
	return os.WriteFile(filepath.Join(dir, shellEnvFile), []byte(script.String()), 0o600)
}
