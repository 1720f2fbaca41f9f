package doctor

import (
	"strings"
	"testing"
)

func TestSuggest(t *testing.T) {
	const scripts = `{"scripts": {"test": "jest", "lint": "eslint", "start": "node ."}}`
	for name, tc := range map[string]struct {
		files         project
		setup, checks string
	}{
		"nothing known":     {project{"README.md": ""}, "", ""},
		"go":                {project{"go.mod": ""}, "go mod download", "go vet ./...; go test ./..."},
		"pnpm":              {project{"package.json": scripts, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run lint; pnpm run test"},
		"a byte-order mark": {project{"package.json": "\ufeff" + scripts, "package-lock.json": ""}, "npm ci", "npm run lint; npm run test"},
		"npm's stub":        {project{"package.json": `{"scripts": {"test": "echo no test specified"}}`, "package-lock.json": ""}, "npm ci", ""},
		"broken JSON":       {project{"package.json": "{"}, "", ""},
		"uv":                {project{"uv.lock": "", "tests": ""}, "uv sync --locked", "uv run pytest"},
		"two languages":     {project{"uv.lock": "", "tests": "", "Cargo.toml": ""}, "uv sync --locked; cargo fetch", "uv run pytest; cargo test"},
		"make wins":         {project{"go.mod": "", "Makefile": "lint:\r\n\tx\r\ntest: lint\r\n"}, "go mod download", "make lint; make test"},
		"a make variable":   {project{"Makefile": "test := 1\nunit-test:\n"}, "", ""},
	} {
		got := suggest(tc.files)
		if setup, checks := strings.Join(got.Setup, "; "), strings.Join(got.Checks, "; "); setup != tc.setup || checks != tc.checks {
			t.Errorf("%s: got %q and %q, want %q and %q", name, setup, checks, tc.setup, tc.checks)
		}
	}
}
