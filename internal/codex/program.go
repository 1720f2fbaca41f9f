package codex

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/work"
)

const (
	// Tested is the version in tools/package.json. No older one will do, since app-server and the settings change from one to the next.
	Tested work.Version = "0.177.3"
	// Install is the command that installs the tested version.
	Install = "npm install -g @openai/codex@" + string(Tested)
)

// CLI describes Codex's program.
var CLI = harness.CLI{
	Name: "Codex", Setting: "codex.command", Install: Install, Oldest: Tested, Tested: Tested,
	Conversations: conversationsDir, Behind: nativeOf,
}

// nativeOf returns Codex's own program. What npm puts on PATH only starts that, and needs Node.js, which a sandbox may lack.
// It looks for the package of this platform within npm's package, as a global install has it, and beside it.
func nativeOf(path string) (string, error) {
	if filepath.Base(path) != "codex.js" {
		return path, nil
	}
	npmPackage := filepath.Dir(filepath.Dir(path))
	platform := "codex-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	for _, scope := range []string{filepath.Join(npmPackage, "node_modules", "@openai"), filepath.Dir(npmPackage)} {
		vendor := filepath.Join(scope, platform, "vendor")
		if targets, _ := os.ReadDir(vendor); len(targets) > 0 { // what cannot be read is not there
			return filepath.EvalSymlinks(filepath.Join(vendor, targets[0].Name(), "bin", "codex"))
		}
	}
	return "", errors.New("npm has left out @openai/" + platform)
}

// packageOf is all that the program needs to see of its installation: it has helpers beside it.
func packageOf(program string) string {
	dir := filepath.Dir(filepath.Dir(program))
	if _, err := os.Stat(filepath.Join(dir, "codex-package.json")); err != nil {
		return program
	}
	return dir
}
