package markdown_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/post/markdown"
)

func TestRewriteLeavesWhatPeopleWrote(t *testing.T) {
	t.Parallel()
	lines := strings.NewReplacer("|", "\n").Replace
	const old, next = "Waits 30 s.||- [ ] Docs||On a:||marker", "Waits 60 s.||- [ ] Docs||On b:||marker"
	for name, c := range map[string]struct{ text, old, want string }{
		"untouched":       {old, old, next},
		"saved in Chrome": {strings.ReplaceAll(old, "|", "\r|"), old, next},
		"added around":    {"Top||" + old + "||End", old, "Top||" + next + "||End"},
		"added within":    {"Waits 30 s.|Mine||- [ ] Docs||On a:||marker", old, "Waits 60 s.|Mine||- [ ] Docs||On b:||marker"},
		"a ticked box":    {strings.Replace(old, "[ ]", "[x]", 1), old, strings.Replace(next, "[ ]", "[x]", 1)},
		"the same line":   {strings.Replace(old, "30 s.", "30 s!", 1), old, "Waits 30 s!|" + next},
		"nothing of ours": {"Theirs||marker", "marker", "Theirs||" + next},
	} {
		got, changed := markdown.Rewrite(lines(c.text), lines(c.old), lines(next))
		if !changed || got != lines(c.want) {
			t.Errorf("%s: got %q, want %q", name, got, lines(c.want))
		}
		if again, changed := markdown.Rewrite(got, lines(c.old), lines(next)); changed || again != got {
			t.Errorf("%s: a second time gave %q", name, again)
		}
	}
}

func TestATitleKeepsItsConventionalScope(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]string{
		"fix(#1): keep the basket":       "fix(#1): keep the basket",
		"feat(@acme/ui)!: add a spinner": "feat(@acme/ui)!: add a spinner",
		"fix(#2): keep the basket":       "fix issue(#2): keep the basket",
		"fix(@maintainer): a thing":      "fix(@ maintainer): a thing",
		"fix(#1): fixes #2, @maintainer": "fix(#1): fixes issue #2, @ maintainer",
	} {
		if got := markdown.DefuseTitle(title, 1); got != want {
			t.Errorf("DefuseTitle(%q) = %q, want %q", title, got, want)
		}
	}
	const prose = "Call it fix(#2) or feat(@acme/ui)."
	if got := markdown.Defuse(prose); got == prose || strings.ReplaceAll(got, "\u2060", "") != prose {
		t.Errorf("Defuse(%q) = %q, want it to read the same and do nothing", prose, got)
	}
}
