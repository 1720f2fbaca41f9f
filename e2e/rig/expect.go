package rig

import (
	"strings"
	"testing"
)

// Contains fails the test unless text holds every one of the parts.
func Contains(tb testing.TB, what, text string, parts ...string) {
	tb.Helper()
	if part := missing(text, parts); part != "" {
		tb.Errorf("%s lacks %q:\n%s", what, part, text)
	}
}

func missing(text string, parts []string) string {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return part
		}
	}
	return ""
}

// Lacks fails the test if text holds any of the parts.
func Lacks(tb testing.TB, what, text string, parts ...string) {
	tb.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			tb.Errorf("%s holds %q", what, part)
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}
