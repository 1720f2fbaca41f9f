package suggest

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// role is what a check is for. Checks are suggested in this order, since the last two may need what is built.
type role int

const (
	noCheck role = iota
	formats
	lints
	builds
	checksTypes
	tests
)

// check is a command that judges the code.
type check struct {
	Entry
	command
	role role
	task string // the tool, script or target that gives it its role
}

// checksIn returns those commands of a script that are checks.
func checksIn(script, source string) (all []check) {
	commands, _ := commandsIn(script)
	for _, c := range commands {
		if role, task := roleOf(c); role != noCheck {
			all = append(all, check{Entry{c.line, source}, c, role, task})
		}
	}
	return all
}

var toolRoles = map[string]role{
	"pytest": tests, "unittest": tests, "tox": tests, "nox": tests, "jest": tests, "vitest": tests, "mocha": tests, "rspec": tests, "nextest": tests,
	"eslint": lints, "biome": lints, "ruff": lints, "flake8": lints, "pylint": lints, "rubocop": lints, "pre-commit": lints,
	"vet": lints, "golangci-lint": lints, "staticcheck": lints, "clippy": lints,
	"mypy": checksTypes, "pyright": checksTypes, "tsc": checksTypes,
}

// otherRunners belong to no language that is known here, and their first argument names a task.
var otherRunners = []string{"make", "just", "task", "deno", "dotnet", "mix", "composer", "swift", "dart", "flutter", "bash", "sh"}

var (
	installs     = regexp.MustCompile(`^(install|uninstall|add|get|sync|update|--version|--help)$`)
	skipsTests   = regexp.MustCompile(`-DskipTests|-x test|--no-run`)
	javaGoals    = regexp.MustCompile(`^(test|check|build|verify|package|install)$`)
	onlyLooks    = regexp.MustCompile(`\bcheck\b`)
	passesOn     = regexp.MustCompile(`^(-.*|run|run-script|exec|manage\.py|rails)$`)
	nonLetters   = regexp.MustCompile(`[^a-z]+`)
	formatterJob = []string{"fmt", "format", "prettier", "black"}
)

func roleOf(c command) (role, string) {
	program, language := c.program(), languageOf(c.program())
	isScript := strings.Contains(program, "/") && language == nil
	switch {
	case language == java:
		if at := slices.IndexFunc(c.words, javaGoals.MatchString); at >= 0 && !skipsTests.MatchString(c.line) {
			return tests, c.words[at]
		}
		return noCheck, ""
	case slices.ContainsFunc(c.words, installs.MatchString):
		return noCheck, ""
	case language == nil && !isScript && !slices.Contains(otherRunners, program) && toolRoles[program] == noCheck:
		return noCheck, ""
	}
	task := program
	if !isScript && !slices.Contains(pythonTools, program) && toolRoles[program] == noCheck {
		task = taskIn(c.words[1:])
	}
	if language == python { // their runners take flags with values, among which the tool stands
		if at := slices.IndexFunc(c.words, func(word string) bool { return toolRoles[word] != noCheck }); at >= 0 {
			task = c.words[at]
		}
	}
	return roleOfTask(c, task), task
}

// taskIn returns the first argument that says what to run.
func taskIn(arguments []string) string {
	arguments = slices.DeleteFunc(slices.Clone(arguments), passesOn.MatchString)
	if len(arguments) > 1 && arguments[0] == "rake" {
		return arguments[1]
	}
	return append(arguments, "")[0]
}

func roleOfTask(c command, task string) role {
	parts := nonLetters.Split(path.Base(task), -1)
	says := func(words ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(words, part) })
	}
	isMake, isNode := c.program() == "make", languageOf(c.program()) == node
	switch {
	case says("fix", "watch", "setup", "install", "deps") || slices.Contains(c.words, "--fix"):
		return noCheck
	case says(formatterJob...) || task == "ruff" && slices.Contains(c.words, "format"):
		if onlyLooks.MatchString(c.line) {
			return formats
		}
		return noCheck
	case toolRoles[task] != noCheck:
		return toolRoles[task]
	case says("lint", "vet") || isNode && task == "check":
		return lints
	case says("typecheck", "types", "type"):
		return checksTypes
	case says("test", "tests", "spec") || task == "rake" || isMake && (task == "ci" || task == "check"):
		return tests
	case isNode && task == "build": // the tests of such a project often load what it builds
		return builds
	}
	return noCheck
}
