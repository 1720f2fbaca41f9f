package doctor

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Commands are a repository's setup and checks.
type Commands struct{ Setup, Checks []string }

// project is the names at the top of a repository, with the text of the files that are looked into.
type project map[string]string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := p[name]
		return found
	})
}

// suggest returns fixed commands: the repository's files choose among them, and add no text.
func suggest(p project) (all Commands) {
	for _, found := range []Commands{p.node(), p.python(), p.compiled(), p.ruby()} {
		all.Setup, all.Checks = append(all.Setup, found.Setup...), append(all.Checks, found.Checks...)
	}
	// Who writes these targets means them to be the way in.
	if p.makes("test") {
		all.Checks = []string{"make test"}
		if p.makes("lint") {
			all.Checks = []string{"make lint", "make test"}
		}
	}
	return all
}

func (p project) makes(target string) bool {
	return regexp.MustCompile(`(?m)^` + target + `\s*:([^=]|$)`).MatchString(p["Makefile"])
}

func (p project) node() Commands {
	var manifest struct{ Scripts map[string]string }
	if json.Unmarshal([]byte(strings.TrimPrefix(p["package.json"], "\ufeff")), &manifest) != nil {
		return Commands{}
	}
	tool, install := "npm", "npm install --no-package-lock"
	switch {
	case p.has("pnpm-lock.yaml"):
		tool, install = "pnpm", "pnpm install --frozen-lockfile"
	case p.has("yarn.lock") && p.has(".yarnrc.yml"):
		tool, install = "yarn", "yarn install --immutable"
	case p.has("yarn.lock"):
		tool, install = "yarn", "yarn install --frozen-lockfile"
	case p.has("bun.lock", "bun.lockb"):
		tool, install = "bun", "bun install --frozen-lockfile"
	case p.has("package-lock.json"):
		install = "npm ci"
	}
	found := Commands{Setup: []string{install}}
	for _, name := range []string{"lint", "typecheck", "build", "test"} {
		// `npm init` writes a test script that only fails.
		if script := manifest.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") {
			found.Checks = append(found.Checks, tool+" run "+name)
		}
	}
	return found
}

func (p project) python() Commands {
	const venv = "python3 -m venv .venv && .venv/bin/pip install pytest "
	var setup, run string
	switch {
	case p.has("uv.lock"):
		setup, run = "uv sync --locked", "uv run "
	case p.has("poetry.lock"):
		setup, run = "poetry install", "poetry run "
	case p.has("requirements.txt"):
		setup, run = venv+"-r requirements.txt", ".venv/bin/python -m "
	case p.has("setup.py") || strings.Contains(p["pyproject.toml"], "[project]"):
		setup, run = venv+"-e .", ".venv/bin/python -m "
	default:
		return Commands{}
	}
	found := Commands{Setup: []string{setup}}
	if p.has("tests", "test", "pytest.ini", "conftest.py") || strings.Contains(p["pyproject.toml"], "pytest") {
		found.Checks = []string{run + "pytest"}
	}
	return found
}

func (p project) compiled() Commands {
	switch {
	case p.has("go.mod"):
		return Commands{[]string{"go mod download"}, []string{"go vet ./...", "go test ./..."}}
	case p.has("Cargo.toml"):
		return Commands{[]string{"cargo fetch"}, []string{"cargo test"}}
	case p.has("gradlew"):
		return Commands{Checks: []string{"./gradlew --no-daemon check"}}
	case p.has("mvnw"):
		return Commands{Checks: []string{"./mvnw --batch-mode verify"}}
	case p.has("pom.xml"):
		return Commands{Checks: []string{"mvn --batch-mode verify"}}
	}
	return Commands{}
}

func (p project) ruby() Commands {
	setup := []string{"bundle config set --local path vendor/bundle && bundle install"}
	switch {
	case p.has("Gemfile") && p.has("spec"):
		return Commands{setup, []string{"bundle exec rspec"}}
	case p.has("Gemfile") && p.has("Rakefile"):
		return Commands{setup, []string{"bundle exec rake test"}}
	}
	return Commands{}
}
