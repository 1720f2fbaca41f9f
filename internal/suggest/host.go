package suggest

import "github.com/atelier-works/factory/internal/work"

// Tools are the programs that a command can run, with the versions of those that have a probe.
type Tools map[string]work.Version

// Host is the machine on which factory runs, as its sandbox shows it.
type Host struct {
	Tools      Tools
	RunsImages bool
}

// Probes returns, by the name in Tools, a command that prints a tool's version. If it fails,
// the tool is absent, even though a version manager has left a file of that name on PATH.
func Probes() map[string]string {
	return map[string]string{
		"go": "go version", "rustc": "rustc --version", "cargo-clippy": "cargo clippy --version", "cargo-fmt": "cargo fmt --version",
		"javac": "javac -version", "ruby": "ruby --version",
		"node": "node --version", "pnpm": "pnpm --version", "yarn": "yarn --version", "bun": "bun --version",
		"python3": "python3 --version", "uv": "uv --version", "poetry": "poetry --version",
		"venv": "python3 -c 'import ensurepip'", // Debian packages it apart
	}
}
