package inspect

import (
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
)

// shortestMatch is the length of "skip". Shorter lines are not searched, since a file may hold millions of them.
const shortestMatch = 4

// weakeningPatterns knows the common test frameworks and linters.
type weakeningPatterns struct {
	// maybeTest adds doubtful names to those that IsTest knows, since it costs little to ask a person.
	maybeTest *regexp.Regexp

	testCase, skip, silencer, linterConfig, prose *regexp.Regexp
}

func newWeakeningPatterns() weakeningPatterns {
	anyOf := func(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }
	return weakeningPatterns{
		maybeTest: anyOf(`(^|/)(tests?|__tests__|spec|e2e)/`, `(^|/)test_[^/]*$`, `[._-](test|spec)\.\w+$`,
			`Tests?\.(java|kt|cs|php|swift|scala)$`),
		testCase: anyOf(`^func (Test|Fuzz)\w*`, `^\s*(async def|def|func|(public )?function) test\w*`,
			`^\s*(it|test|specify|scenario)[ (]\s*["'\x60][^"'\x60]*`, `^\s*#\[(\w+::)?test\b`,
			`^\s*@(Parameterized)?Test\b`, `^\s*\[(Fact|Theory|Test|TestMethod)\b`, `^TEST(_[FP])?\([^)]*`),
		skip: anyOf(`\b(t|b|f|tb|s|suite|T\(\))\.Skip(f|Now)?\(`, `^//go:build ignore`,
			`\b(it|test|describe|suite|context|this)\.(skip|skipIf|only|todo|fixme|failing)\b`,
			`^\s*(xit|xtest|xdescribe|xcontext|fdescribe)[ (]`, `^\s*(skip|pending)( ["']|\(["']|$)`,
			`\bpytest\.(mark\.)?(skip|xfail|importorskip)`, `@(unittest\.)?(skip|expectedFailure)`, `\.skipTest\(`,
			`#\[ignore\b`, `@(Disabled|Ignore)`, `\[Ignore\b`, `\((.*, *)?Skip *= *"`,
			`markTest(Skipped|Incomplete)\(`, `XCTSkip`, `GTEST_SKIP`, `\bDISABLED_\w+\)`, `@tag :skip`),
		silencer: anyOf(`//\s*nolint`, `//lint:(file-)?ignore`, `#nosec`, `\bNOLINT`, `\bNOSONAR`,
			`(eslint|stylelint|oxlint)-disable`, `(biome|prettier|deno-lint)-ignore`, `@ts-(ignore|nocheck|expect-error)`,
			`#\s*(noqa|nosec|(ruff|flake8): *noqa|(type|pyright|mypy): *ignore|pylint: *disable|pragma: *no cover)`,
			`(rubocop|swiftlint|phpcs|ktlint)[:-](disable|ignore|todo)`, `shellcheck disable`, `@phpstan-ignore`,
			`#!?\[allow\(`, `@Suppress(Warnings)?\(`, `#pragma warning disable`, `(istanbul|c8) ignore`),
		linterConfig: anyOf(`(^|/)(\.golangci\.|\.eslint(rc|ignore)|eslint\.config\.|biome\.json|\.?ruff\.toml|\.flake8)`,
			`(^|/)(\.?pylintrc|\.?mypy\.ini|\.rubocop|\.?clippy\.toml|\.stylelintrc|\.prettierignore|\.swiftlint)`),
		prose: anyOf(`\.(md|rst|adoc|txt)$`),
	}
}

// Weakenings finds where a diff may make checks pass by asking less of the
// code: it deletes a test file or test, skips a test or silences a linter. It
// goes by patterns, so it is a reason to ask a person and proves nothing.
func Weakenings(files []gitwt.FileDiff) []Finding {
	patterns := newWeakeningPatterns()
	// What is deleted in one place and added in another has only moved.
	addedTests, deletedLines := map[string]int{}, map[string]int{}
	for _, file := range files {
		for line := range file.Lines() {
			if len(line.Text) < shortestMatch {
				continue
			}
			if line.IsAdded() {
				addedTests[strings.TrimSpace(patterns.testCase.FindString(line.Text))]++
			} else if line.IsDeleted() && patterns.weakening(line.Text) != "" {
				deletedLines[strings.TrimSpace(line.Text)]++
			}
		}
	}
	var found []Finding
	for _, file := range files {
		switch {
		case file.Lockfile || file.Generated || patterns.prose.MatchString(file.OldPath):
		case file.Status == gitwt.Deleted && (IsTest(file.OldPath, nil) || patterns.maybeTest.MatchString(file.OldPath)):
			found = append(found, Finding{Path: file.Path, Detail: "a test file is deleted"})
		case file.OldPath != file.Path && patterns.leavesTheTests(file.OldPath, file.Path):
			found = append(found, Finding{Path: file.OldPath, Detail: "a test file is renamed to a name that is not a test's"})
		case patterns.linterConfig.MatchString(file.Path):
			found = append(found, Finding{Path: file.Path, Detail: "a linter's settings are changed"})
		default:
			found = append(found, patterns.inLines(file, addedTests, deletedLines)...)
		}
	}
	return found
}

// leavesTheTests reports whether a file's new name is less surely a test's than its old one.
func (p weakeningPatterns) leavesTheTests(from, to string) bool {
	return IsTest(from, nil) && !IsTest(to, nil) || p.maybeTest.MatchString(from) && !p.maybeTest.MatchString(to)
}

func (p weakeningPatterns) inLines(file gitwt.FileDiff, addedTests, deletedLines map[string]int) []Finding {
	moved := func(counts map[string]int, text string) bool {
		counts[strings.TrimSpace(text)]--
		return counts[strings.TrimSpace(text)] >= 0
	}
	var found []Finding
	for line := range file.Lines() {
		switch {
		case len(line.Text) < shortestMatch:
		case len(found) == maxFindings:
			return append(found, Finding{Path: file.Path, Line: line.New, Detail: "the rest of the file was not searched"})
		case line.IsDeleted():
			if test := p.testCase.FindString(line.Text); test != "" && !moved(addedTests, test) {
				found = append(found, Finding{Path: file.OldPath, Line: line.Old, Detail: "a test is deleted or renamed"})
			}
		case line.IsAdded():
			if detail := p.weakening(line.Text); detail != "" && !moved(deletedLines, line.Text) {
				found = append(found, Finding{Path: file.Path, Line: line.New, Detail: detail})
			}
		}
	}
	return found
}

// weakening says what a line does to the checks, if anything.
func (p weakeningPatterns) weakening(line string) string {
	switch {
	case p.skip.MatchString(line):
		return "a test is skipped"
	case p.silencer.MatchString(line):
		return "a linter is silenced"
	}
	return ""
}
