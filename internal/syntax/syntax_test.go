package syntax

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRolesFollowTheLanguageAcrossLines(t *testing.T) {
	for _, language := range []string{"cmd/説明.go", "go"} {
		lines := New().Lines(language, "/* one\ntwo */\nreturn \"x\"")
		if !slices.Equal(lines[1], []Span{{"two */", "comment"}}) || !slices.Equal(lines[2], []Span{{"return", "keyword"}, {" ", ""}, {`"x"`, "string"}}) {
			t.Errorf("%s: %q", language, lines)
		}
	}
}

func TestColouringNeverChangesTheText(t *testing.T) {
	h := New()
	pieces := rapid.SampledFrom([]string{"\n", "\r", "\"", "`", "```go", "/*", "#", "<a ", "{{", "if ", "説", "\xff", "\t", "a: ", "\\"})
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOf(pieces).Draw(t, "code"), "")
		var lines []string
		for _, spans := range h.Lines(rapid.SampledFrom([]string{"a.go", "a.md", "a.html", "a.yaml", "Makefile", "a.unknown"}).Draw(t, "name"), code) {
			var line strings.Builder
			for _, span := range spans {
				line.WriteString(span.Text)
			}
			lines = append(lines, line.String())
		}
		if !slices.Equal(lines, strings.Split(code, "\n")) {
			t.Fatalf("%q became %q", code, lines)
		}
	})
}
