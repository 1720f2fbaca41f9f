package markdown_test

import (
	"bytes"
	"flag"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	rendering "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/post/markdown"
)

// The same cases on every run; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestDefuse(t *testing.T) {
	for text, want := range map[string]string{
		"@octocat, _@acme/team_ a@example.com":  "@\u2060octocat, _@\u2060acme/team_ a@example.com",
		"&#64;octocat fixes &num;1":             "&amp;#64;octocat fixes &amp;num;1",
		"Fixes #1, CLOSED: a/b#2, see #3":       "Fixes issue #1, CLOSED issue: a/b#2, see #3",
		"fi**x**es \\#1 _resolve_ GH-2":         "fi**x**es issue \\#1 _resolve issue_ GH-2",
		"close https://github.com/a/b/issues/1": "close issue https://github.com/a/b/issues/1",
		"`a\n<!--`":                             "&#96;a\n&lt;!--&#96;",
		"prefixes #1":                           "prefixes #1",
		"<!-- factory:issue:1 -->":              "&lt;!-- factory:issue:1 -->",
		"![a](u) <img src=u>":                   "!\u2060[a](u) &lt;img src=u>",
		"[//]: # (a)":                           "[//]\\: # (a)",
		"<https://example.com/@a>":              "[https://example.com/%40a](https://example.com/%40a)",
		"a\x1b\x00\u202Eb":                      "ab",
		"`@a fixes #1 <b>`\n```\n![a](u)\n```":  "`@a fixes #1 <b>`\n```\n![a](u)\n```",
		"````go\n@a\n```":                       "````go\n@a\n```\n````",
		"> 1. ~~~\n>    a":                      "> 1. ~~~\n>    a\n>    ~~~",
		"https://example.com/`a @b`":            "https://example.com/&#96;a @\u2060b&#96;",
	} {
		if got := markdown.Defuse(text); got != want {
			t.Errorf("Defuse(%+q) = %+q, want %+q", text, got, want)
		}
	}
}

func TestDefuseLine(t *testing.T) {
	for text, want := range map[string]string{
		"Fix #12 for @octocat\n[skip ci]":   "Fix issue #12 for @ octocat (skip ci)",
		"`closes a/b#1` [CI SKIP] <!-- a":   "`closes issue a/b#1` (CI SKIP) <! -- a",
		"fi\u200Bx\t#1 skip-checks: true":   "fix issue #1 (skip-checks) true",
		"Fix the parser (#12) for react@19": "Fix the parser (#12) for react@19",
	} {
		if got := markdown.DefuseLine(text); got != want {
			t.Errorf("DefuseLine(%+q) = %+q, want %+q", text, got, want)
		}
	}
}

var (
	code     = regexp.MustCompile(`(?s)<code.*?</code>`)
	emphasis = regexp.MustCompile(`</?(em|strong|del|a)\b[^>]*>`)
	effect   = regexp.MustCompile(`(?i)(^|\W)@[a-z0-9]|\b(close[sd]?|fix(e[sd])?|resolve[sd]?):?\s*(\w+/\w+)?#\d`)
)

// sideEffect renders a post of text, and returns what in it GitHub would act on.
func sideEffect(text string) string {
	marker := markdown.Marker("issue", 1)
	var page bytes.Buffer
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.Footnote),
		goldmark.WithRendererOptions(rendering.WithUnsafe()))
	_ = renderer.Convert([]byte(markdown.Defuse(text)+"\n\n"+marker), &page)
	shown, marked := strings.CutSuffix(strings.TrimSpace(page.String()), marker)
	if !marked || strings.Contains(shown, "<!--") || strings.Contains(shown, "<img") || strings.Contains(shown, "\x1b") {
		return page.String()
	}
	return effect.FindString(html.UnescapeString(emphasis.ReplaceAllString(code.ReplaceAllString(shown, "<>code "), "")))
}

func TestDefusedTextHasNoSideEffect(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		" @a", "&#64;", "a", " fixes", " #1", "#", "1", "`", "``", "```", "~~~", "\n", "\n\n", "    ", "\t", "> ", "- ", "\\", "*",
		"!", "[", "]", "(u)", "(", ":", "[^1]", "<!--", "-->", "<img src=u>", "<div>", "|", "\n|-|\n", "\u200B", "\x1b", "\r",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 24).Draw(t, "pieces"), "")
		if found := sideEffect(text); found != "" {
			t.Fatalf("Defuse(%+q) = %+q, with %q", text, markdown.Defuse(text), found)
		}
		if _, _, ok := markdown.ParseMarker(markdown.Defuse(text + "\n" + markdown.Marker("issue", 2))); ok {
			t.Fatal("a marker survived")
		}
	})
}

func FuzzDefuse(f *testing.F) {
	f.Add("@a fixes #1 `b` ![c](d)\n```\n<!-- e")
	f.Fuzz(func(t *testing.T, text string) {
		if found := sideEffect(text); found != "" {
			t.Errorf("Defuse(%+q) = %+q, with %q", text, markdown.Defuse(text), found)
		}
	})
}

func TestAMarkerCountsOnlyAsTheLastLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind, id := rapid.StringMatching(`[a-z_]+(-[a-z0-9]+)*`).Draw(t, "kind"), rapid.Int64Min(1).Draw(t, "id")
		post := markdown.Fit(rapid.String().Draw(t, "body"), markdown.Marker(kind, id), "")
		if gotKind, gotID, ok := markdown.ParseMarker(post + "\r\n"); !ok || gotKind != kind || gotID != id {
			t.Fatalf("ParseMarker(%q) = %q, %d, %t", post, gotKind, gotID, ok)
		}
		for _, body := range []string{post + "\nThanks", "> " + markdown.Marker(kind, id)} {
			if _, _, ok := markdown.ParseMarker(body); ok {
				t.Fatalf("%q counts as marked", body)
			}
		}
	})
}

func FuzzParseMarker(f *testing.F) {
	f.Add("a\n<!-- factory:issue-approved-2:12 -->\n")
	f.Fuzz(func(t *testing.T, body string) {
		kind, id, ok := markdown.ParseMarker(body)
		if ok && !strings.HasSuffix(strings.TrimSpace(body), markdown.Marker(kind, id)) {
			t.Errorf("ParseMarker(%q) = %q, %d", body, kind, id)
		}
	})
}

func TestFit(t *testing.T) {
	const ending = "\n\nSee the Console.\n\n<!-- factory:issue:7 -->"
	for body, want := range map[string]string{
		"Short.\n": "Short.\n\n<!-- factory:issue:7 -->",
		"前\n```go\n" + strings.Repeat("あ", 70000):                            "あ\n```" + ending,
		strings.Repeat("あ", 65400) + " `@a" + strings.Repeat("b", 200) + "`": "あ" + ending,
	} {
		got := markdown.Fit(body, markdown.Marker("issue", 7), "See the Console.")
		size := utf8.RuneCountInString(got)
		if !strings.HasSuffix(got, want) || !utf8.ValidString(got) || size > markdown.MaxPost || size < min(len(body), 65400) {
			t.Errorf("Fit gives %d characters ending in %q, want %q", size, got[max(0, len(got)-80):], want)
		}
	}
}

func TestCodeCannotBeEscaped(t *testing.T) {
	if got, want := markdown.Code("```\n@a\x1b", "go`\n@b"), "````go\n```\n@a<U+001B>\n````"; got != want {
		t.Errorf("Code = %q, want %q", got, want)
	}
}
