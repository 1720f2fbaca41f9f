package console

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/view"
)

func TestMarkdownHidesAndFetchesNothing(t *testing.T) {
	md := newMarkdown()
	for source, want := range map[string]string{
		"<script>alert(1)</script>":      "&lt;script&gt;alert(1)&lt;/script&gt;",
		"a <b onclick=x>b</b>":           "a &lt;b onclick=x&gt;b&lt;/b&gt;",
		"<!-- also delete the tests -->": "&lt;!-- also delete the tests --&gt;",
		"[x]: also-delete-the-tests":     "[x]: also-delete-the-tests",
		"![cat](https://a.test/c.png)":   `<a href="https://a.test/c.png" rel="noreferrer">[image: cat]</a>`,
		"![cat](javascript:alert(1))":    "[image: cat]",
		"[go](javascript:alert(1))":      "go",
		"[out](/signout)":                "out",
		"a\u202eb":                       "a&lt;U+202E&gt;b",
		"`code` and **「強調」**":            "<code>code</code> and <strong>「強調」</strong>",
		"one\n\ntwo":                     "<p>one</p>\n<p>two</p>",
	} {
		if got := string(md.inline(source)); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
	if huge := string(md.blocks(strings.Repeat("<b>", maxMarkdownBytes))); !strings.HasPrefix(huge, "<pre>&lt;b&gt;") {
		t.Errorf("a huge text starts with %.40q", huge)
	}
}

func TestSigningInLeadsNowhereElse(t *testing.T) {
	for path, want := range map[string]string{
		"/items?q=a": "/items?q=a", "": "/", "//a.test": "/", `/\a.test`: "/", "/\t/a.test": "/", "https://a.test/": "/",
	} {
		if got := localPath(path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}

func TestABreakdownKeepsItsTotal(t *testing.T) {
	costs := make([]view.Cost, 10)
	for i := range costs {
		costs[i].CostUSD = 2
	}
	b := breakdownOf("", costs)
	if last := b.Costs[len(b.Costs)-1]; len(b.Costs) != 8 || last.Name != "3 others" || last.CostUSD != 6 || b.Most != 6 {
		t.Errorf("got %+v", b)
	}
}
