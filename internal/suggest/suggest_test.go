package suggest

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

// hostWith reads tools like "node=20.1.0 npm".
func hostWith(tools string) Host {
	host := Host{Tools: Tools{}, RunsImages: true}
	for tool := range strings.FieldsSeq(tools) {
		name, version, _ := strings.Cut(tool, "=")
		host.Tools[name] = work.Version(version)
	}
	return host
}

const (
	nodeTools   = " node=20.11.0 npm npx "
	goTools     = " go=1.24.2 "
	pythonHost  = " python3=3.11.7 venv "
	scripts     = `{"scripts": {"test": "jest", "lint": "eslint", "start": "node ."}}`
	workflowDir = ".github/workflows/"
)

func commandsOf(s Suggestion) string {
	var all []string
	for _, entry := range append(s.Setup, s.Checks...) {
		all = append(all, entry.Text)
	}
	return strings.Join(all, "; ")
}

type example struct {
	files    Files
	tools    string
	image    string
	commands string
	says     string // a part of the reasons
}

// try also saves each file as Windows would.
func try(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, c := range examples {
		got := For(c.files, hostWith(c.tools))
		if got.Image.Text != c.image || c.commands != "*" && commandsOf(got) != c.commands {
			t.Errorf("%s: got the image %q and\n%s\nwant %q and\n%s\nleft out: %v", name, got.Image.Text, commandsOf(got), c.image, c.commands, got.LeftOut)
		}
		if said := fmt.Sprint(got.HostLacks, got.LeftOut); !strings.Contains(said, c.says) {
			t.Errorf("%s: %s does not say %q", name, said, c.says)
		}
		windows := maps.Clone(c.files)
		for file, text := range windows {
			if windows[file] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"); text != "" && !Reads(file) {
				t.Errorf("%s: %s would not be read", name, file)
			}
		}
		if again := For(windows, hostWith(c.tools)); fmt.Sprint(again) != fmt.Sprint(got) {
			t.Errorf("%s: saved on Windows it gives %v, and otherwise %v", name, again, got)
		}
	}
}

func TestTheUsualCommands(t *testing.T) {
	t.Parallel()
	try(t, map[string]example{
		"nothing known": {files: Files{"README.md": ""}},
		"go":            {Files{"go.mod": ""}, goTools, "", "go mod download; go vet ./...; go test ./...", ""},
		"npm":           {Files{"package.json": scripts, "package-lock.json": ""}, nodeTools, "", "npm ci; npm run lint; npm run test", ""},
		"npm's stub": {
			Files{"package.json": `{"scripts": {"test": "echo no test specified"}}`, "package-lock.json": ""}, nodeTools, "", "npm ci", "only fails",
		},
		"broken JSON": {Files{"package.json": "{"}, nodeTools, "", "", "cannot be read"},
		"pnpm": {
			Files{"package.json": scripts, "pnpm-lock.yaml": ""}, nodeTools + "pnpm=9.1.0", "",
			"pnpm install --frozen-lockfile; pnpm run lint; pnpm run test", "",
		},
		"no pnpm": {
			Files{"package.json": `{"scripts": {"test": "pnpm -r test"}}`, "pnpm-lock.yaml": "lockfileVersion: '6.0'"}, nodeTools, "",
			"npx --yes pnpm@8 install --frozen-lockfile; npx --yes pnpm@8 run test", "",
		},
		"another yarn": {
			Files{"package.json": `{"packageManager": "yarn@4.1.0+sha.1"}`, "yarn.lock": ""}, nodeTools + "yarn=1.22.0", "",
			"npx --yes @yarnpkg/cli-dist@4.1.0 install --immutable", "",
		},
		"uv": {
			Files{"uv.lock": "", "tests/test_a.py": "", "pyproject.toml": "[dependency-groups]\ntests = ['pytest>8']"}, pythonHost + "uv", "",
			"uv sync --locked --group tests; uv run pytest", "",
		},
		"uv without pytest": {Files{"uv.lock": "", "test_a.py": ""}, pythonHost + "uv", "", "uv sync --locked", "setup does not install `pytest`"},
		"no poetry": {
			Files{"poetry.lock": `name = "pytest"`, "test_a.py": ""}, pythonHost, "",
			"python3 -m venv ~/poetry && ~/poetry/bin/pip install -q poetry && ~/poetry/bin/poetry install; ~/poetry/bin/poetry run pytest", "",
		},
		"poetry": {Files{"poetry.lock": `name = "pytest"`, "test_a.py": ""}, pythonHost + "poetry", "", "poetry install; poetry run pytest", ""},
		"pip": {
			Files{"requirements.txt": "flask", "a_test.py": ""}, pythonHost, "",
			"python3 -m venv .venv && .venv/bin/pip install pytest -r requirements.txt; . .venv/bin/activate && python -m pytest", "",
		},
		"a wrapper":    {Files{"pom.xml": "", "mvnw": ""}, "javac=17.0.1", "", "./mvnw --batch-mode verify", ""},
		"no rake task": {Files{"Gemfile": "gem 'rake'", "Rakefile": "task :docs"}, "ruby=3.3.0 bundle", "", "bundle config set --local path vendor/bundle && bundle install", ""},
		"two languages": {
			Files{"go.mod": "", "Cargo.toml": "", "a.rs": ""}, goTools + "cargo rustc=1.80.0", "",
			"cargo fetch; go mod download; go vet ./...; cargo test; go test ./...", "",
		},
	})
}

func TestOnlyWhatAMakefileCanDoIsSuggested(t *testing.T) {
	t.Parallel()
	with := func(makefile string) Files { return Files{"go.mod": "", "Makefile": makefile} }
	const usual = "go mod download; go vet ./...; go test ./..."
	try(t, map[string]example{
		"both targets":     {with("GO ?= go\nlint:\n\t@$(GO) vet\ntest: lint\n"), goTools + "make", "", "go mod download; make lint; make test", ""},
		"no make":          {with("lint:\ntest:\n"), goTools, "", usual, "this host has no `make`"},
		"no target":        {with("test := 1\nunit-test:\n"), goTools + "make", "", usual, ""},
		"no linter":        {with("L = golangci-lint\nlint:\n\tcd . && \\\n\t${L} run\n"), goTools + "make", "", usual, "its recipe runs `golangci-lint`"},
		"by way of Docker": {with("test: up\nup: test\n\tdocker compose up\n"), goTools + "make docker", "", usual, "its recipe needs Docker"},
		"nothing else":     {Files{"Makefile": "check:\n\t$(CC) t.c && ./a.out\n"}, "", "buildpack-deps:stable", "make check", "no `make`"},
	})
}

func TestAnImageIsSuggestedWhenTheHostWillNotDo(t *testing.T) {
	t.Parallel()
	js := func(name, text string) Files { return Files{"package.json": scripts, name: text} }
	engines := func(rule string) Files { return Files{"package.json": `{"engines": {"node": "` + rule + `"}}`} }
	const container = ".devcontainer/devcontainer.json"
	try(t, map[string]example{
		"no node":          {js("a.js", ""), "", "node:24", "npm install --no-package-lock; npm run lint; npm run test", "this host has no `node`"},
		"the same major":   {js(".nvmrc", "v20.1.0\n"), nodeTools, "", "*", ""},
		".nvmrc":           {js(".nvmrc", "# ours\nv22.1.0\n"), nodeTools, "node:22", "*", "this host has Node.js 20.11.0, and .nvmrc asks for v22.1.0"},
		"no number":        {js(".nvmrc", "lts/*"), nodeTools, "", "*", "no number"},
		".node-version":    {js(".node-version", "18"), nodeTools, "node:18", "*", ""},
		".tool-versions":   {js(".tool-versions", "ruby 3.1\nnodejs 22.2.0 # ours\n"), nodeTools, "node:22", "*", ""},
		"mise":             {js("mise.toml", "[tools]\nnode = [{version = '22'}]"), nodeTools, "node:22", "*", ""},
		"engines, met":     {engines("^18.17 || >= 20"), nodeTools, "", "*", ""},
		"engines, unmet":   {engines(">=22.12 <23"), nodeTools, "node:22", "*", ""},
		"engines, old":     {engines("16.x"), nodeTools, "node:16", "*", ""},
		"an older go.mod":  {Files{"go.mod": "go 1.21"}, goTools, "", "*", ""},
		"a newer go.mod":   {Files{"go.mod": "go 1.25.1"}, goTools, "golang:1", "*", "go.mod asks for 1.25.1 or later"},
		".python-version":  {Files{"setup.py": "", ".python-version": "3.12.4"}, pythonHost, "python:3.12", "*", ""},
		"requires-python":  {Files{"pyproject.toml": "[project]\nname='a'\nrequires-python='>=3.12,<3.13'"}, pythonHost, "python:3.12", "*", ""},
		"a compatible 3.x": {Files{"pyproject.toml": "[project]\nname='a'\nrequires-python='~=3.10'"}, pythonHost, "", "*", ""},
		"only 3.10.x":      {Files{"pyproject.toml": "[project]\nname='a'\nrequires-python='~= 3.10.2'"}, pythonHost, "python:3.10", "*", ""},
		"no uv":            {Files{"uv.lock": ""}, pythonHost, "ghcr.io/astral-sh/uv:python3.13-trixie", "*", "no `uv`"},
		"rust-toolchain":   {Files{"Cargo.toml": "", "rust-toolchain": "1.79.0\n"}, "cargo rustc=1.80.0", "rust:1.79.0", "*", ""},
		"and as TOML":      {Files{"Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel='1.80'"}, "cargo rustc=1.80.1", "", "*", ""},
		"Java 8":           {Files{"pom.xml": "<java.version>17</java.version>", "mvnw": ""}, "javac=1.8.0", "maven:3-eclipse-temurin-21", "mvn --batch-mode verify", ""},
		"a Gemfile's Ruby": {Files{"Gemfile": "ruby '3.2.2'"}, "ruby=3.2.1 bundle", "ruby:3.2.2", "*", ""},
		"the main language": {
			Files{"go.mod": "", "a.go": "", "package.json": scripts}, nodeTools, "golang:1",
			"go mod download; go vet ./...; go test ./...", "golang:1 has no `node`",
		},
		"a minor language": {Files{"go.mod": "", "a.go": "", "package.json": scripts}, goTools, "", "*", "this host has no `node`"},
		"CI's version": {
			js(workflowDir+"ci.yml", "on: push\njobs: {a: {strategy: {matrix: {n: [20.x, 22.x]}}, steps: [{with: {node-version: '${{ matrix.n }}'}}]}}"),
			"", "node:22", "*", "",
		},
		"CI's container":       {js(workflowDir+"ci.yml", "on: push\njobs: {a: {container: 'acme/ci:2', steps: [{run: npm test}]}}"), "", "acme/ci:2", "*", ""},
		"a dev container":      {js(container, "{\n// ours\n\"image\": \"ghcr.io/acme/dev:1\",\n} // end"), "", "ghcr.io/acme/dev:1", "*", ""},
		"that is not needed":   {js(container, `{"image": "ghcr.io/acme/dev:1"}`), nodeTools, "", "*", ""},
		"that is no image":     {js(container, `{"image": "${localEnv:IMAGE}"}`), "", "node:24", "*", ""},
		"that has features":    {js(container, `{"image": "acme/dev", "features": {"ghcr.io/devcontainers/features/node:1": {"version": "18"}}}`), "", "node:18", "*", "adds tools"},
		"that is built":        {js(container, `{"build": {"dockerfile": "Dockerfile"}}`), "", "node:24", "*", "names no image"},
		"that is broken":       {js(container, `{"image"`), "", "node:24", "*", "cannot be read"},
		"that has only Python": {Files{"uv.lock": "", container: `{"image": "python:3"}`}, "", "ghcr.io/astral-sh/uv:python3.13-trixie", "*", ""},
	})
}

func TestNoImageIsSuggestedWhereNoneRuns(t *testing.T) {
	t.Parallel()
	got := For(Files{"go.mod": ""}, Host{})
	if said := fmt.Sprint(got.LeftOut); got.Image.Text+commandsOf(got) != "" || !strings.Contains(said, "bubblewrap") || !strings.Contains(said, "no `go`") {
		t.Errorf("got %+v", got)
	}
}
