package testrun

import (
	"regexp"
	"strings"
)

// isPassing reports whether a trimmed line says that a test has passed, was skipped or has only begun.
func isPassing(text string) bool {
	return hasAnyPrefix(text, "ok ", "=== RUN", "=== PAUSE", "=== CONT", "=== NAME", "--- PASS", "--- SKIP", "PASS", "?  ", "# Subtest:", "✓", "✔") ||
		strings.HasSuffix(text, " ... ok") || strings.Contains(text, " PASSED") || strings.HasPrefix(text, "not ok") && strings.Contains(text, "# TODO")
}

var (
	sourcePosition = regexp.MustCompile(`^\S+\.\w+(:\d+:\d+: |:\d+: error|\(\d+,\d+\): error)`)
	exceptionName  = regexp.MustCompile(`^(# )?[\w.]*(Error|Exception)( \[\w+\])?: `)
)

// isFailure reports whether a line begins the report of a failure. text is the line, trimmed.
func isFailure(line, text string) bool {
	return hasAnyPrefix(text, "not ok", "Bail out!", "FAIL", "panic: ", "fatal error: ", "WARNING: DATA RACE", "Traceback (",
		"error: ", "error[", "E   ", "____", "● ", "✖ ", "✗ ", "× ", "##[error]") ||
		containsAny(text, "--- FAIL: ", " panicked at ") || strings.HasSuffix(text, " ... FAILED") || strings.HasSuffix(text, " failing") ||
		containsAny(text, "Error", "Exception") && exceptionName.MatchString(text) ||
		startsWithPosition(line) && !containsAny(text, "warning", "note: ")
}

func startsWithPosition(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return strings.HasSuffix(first, ":") && sourcePosition.MatchString(line)
}
