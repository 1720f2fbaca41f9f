package testrun

import "testing"

func TestIsLoneRunner(t *testing.T) {
	for want, commands := range map[bool][]string{
		true: {
			"go test ./...", "CGO_ENABLED=0 go test -run 'A|B' ./... 2>&1\n", "cd web && pnpm vitest run --reporter=junit", "npx jest",
			".venv/bin/python -m pytest --junitxml=r.xml", "uv run pytest", "node_modules/.bin/mocha", "cargo test --no-fail-fast", "node --test",
		},
		false: {
			"make check", "npm test", "pnpm test", "./check.sh", "./pytest.sh", "pnpm jest:all", "mvn verify", "sh -c 'go test ./... && go build'",
			"go test ./... && go vet ./...", "go test ./...; lint", "go test ./...\ngo build", "pytest | tee log", `pytest \' && lint \'`,
		},
	} {
		for _, command := range commands {
			if IsLoneRunner(command) != want {
				t.Errorf("IsLoneRunner(%q) = %v", command, !want)
			}
		}
	}
}
