package suggest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pythonTools are the programs that a check may need setup to have installed.
var pythonTools = []string{"pytest", "coverage", "ruff", "flake8", "pylint", "black", "mypy", "pyright", "tox", "nox", "pre-commit"}

// developmentSets are the usual names of the extras and groups that hold a project's tools.
var developmentSets = []string{"dev", "test", "tests", "testing", "lint", "typing"}

type pyproject struct {
	Project struct {
		Name           string
		RequiresPython string `toml:"requires-python"`
		Dependencies   []string
		Extras         map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]any `toml:"dependency-groups"` // each is a requirement, or a table that includes a group
	Tool   struct {
		UV struct {
			Development []string `toml:"dev-dependencies"`
		}
	}
}

func (p *project) pythonStack() stack {
	var file pyproject
	if err := toml.Unmarshal([]byte(p.files.text("pyproject.toml")), &file); err != nil {
		p.leaveOutUnreadable(Entry{"its settings", "pyproject.toml"}, err)
	}
	s := stack{
		language: python, manifest: p.files.first("uv.lock", "poetry.lock"), image: "python:*",
		imageHas: append([]string{"python", "pip"}, compilers...),
		wants:    []want{{Entry: Entry{file.Project.RequiresPython, "pyproject.toml"}, rule: npmRange(file.Project.RequiresPython)}},
	}
	extras, groups, dependencies := file.development()
	pytest := "pytest"
	switch s.manifest {
	case "uv.lock":
		s.needs, s.enter, s.image = []string{"python3", "uv"}, "uv run ", "ghcr.io/astral-sh/uv:python*-trixie"
		s.setup = []string{"uv sync --locked" + each(" --extra ", extras) + each(" --group ", groups)}
		s.dependencies = dependencies + fmt.Sprint(file.Tool.UV.Development)
	case "poetry.lock":
		s.needs, s.enter, s.setup = []string{"python3", "venv"}, "poetry run ", []string{"poetry install"}
		s.dependencies = strings.Join(regexp.MustCompile(`(?m)^name = .*`).FindAllString(p.files.text("poetry.lock"), -1), "\n")
	default:
		p.installWithPip(&s, file)
		pytest = "python -m pytest"
	}
	if p.files.count(regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|conftest)\.py$`)) > 0 {
		s.checks = []string{pytest}
	}
	return s
}

var compatiblePatch = regexp.MustCompile(`~=\s*(\d+\.\d+\.\d+)`)

// npmRange rewrites requires-python. There ~=3.10 allows any later 3.x, and ~=3.10.2 only a later 3.10.x.
func npmRange(requires string) string {
	return strings.NewReplacer("==", "=", "~=", "^").Replace(compatiblePatch.ReplaceAllString(requires, "~$1"))
}

func (p *project) installWithPip(s *stack, file pyproject) {
	install := "python3 -m venv .venv && .venv/bin/pip install pytest"
	s.needs, s.enter, s.dependencies = []string{"python3", "venv"}, ". .venv/bin/activate && ", "pytest\n"
	lists := regexp.MustCompile(`^((dev|tests?)[_-])?requirements([_-](dev|tests?))?\.txt$`)
	for _, name := range p.files.matching("*requirements*.txt") {
		if lists.MatchString(name) {
			s.manifest, install, s.dependencies = name, install+" -r "+name, s.dependencies+p.files.text(name)+"\n"
		}
	}
	extras, groups, dependencies := file.development()
	if file.Project.Name != "" || p.files.has("setup.py") {
		s.manifest, s.dependencies = p.files.first("pyproject.toml", "setup.py"), s.dependencies+dependencies
		if len(extras) > 0 {
			install += " -e '.[" + strings.Join(extras, ",") + "]'"
		} else {
			install += " -e ."
		}
		if len(groups) > 0 { // the pip that comes with most Pythons knows no groups
			install += " 'pip>=25.1' && .venv/bin/pip install" + each(" --group ", groups)
		}
	}
	s.setup = []string{install}
}

// development returns the extras and groups that are worth installing, and a text that names all that is then there.
func (f pyproject) development() (extras, groups []string, dependencies string) {
	dependencies = fmt.Sprint(f.Project.Dependencies)
	for _, name := range developmentSets {
		if set := f.Project.Extras[name]; len(set) > 0 {
			extras, dependencies = append(extras, name), dependencies+fmt.Sprint(set)
		}
		if set := f.Groups[name]; len(set) > 0 {
			groups, dependencies = append(groups, name), dependencies+fmt.Sprint(set)
		}
	}
	return extras, groups, dependencies
}

// withPoetry installs Poetry in the workspace's home if it is absent, since no public image has it.
func (p *project) withPoetry(text string) string {
	if p.place.has("poetry") || !p.files.has("poetry.lock") {
		return text
	}
	if text == "poetry install" {
		text = "python3 -m venv ~/poetry && ~/poetry/bin/pip install -q poetry && " + text
	}
	return regexp.MustCompile(`\bpoetry (install|run)\b`).ReplaceAllString(text, "~/poetry/bin/$0")
}

func each(flag string, values []string) string {
	return strings.Join(append([]string{""}, values...), flag)
}

func (s stack) lacksPythonTool(c command) string {
	for _, word := range c.words {
		if slices.Contains(pythonTools, word) && !mentions(s.dependencies, word) {
			return notInstalled(word)
		}
	}
	return ""
}
