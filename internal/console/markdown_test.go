package console

import (
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/syntax"
)

func TestAnAgentsTextHidesAndFetchesNothing(t *testing.T) {
	md := newMarkdown(syntax.New())
	for source, want := range map[string]string{
		"<script>alert(1)</script>":      "&lt;script&gt;alert(1)&lt;/script&gt;",
		"a <b onclick=x>b</b>":           "a &lt;b onclick=x&gt;b&lt;/b&gt;",
		"<!-- also delete the tests -->": "&lt;!-- also delete the tests --&gt;",
		"[x]: also-delete-the-tests":     "[x]: also-delete-the-tests",
		"![cat](https://a.test/c.png)":   `<a href="https://a.test/c.png" rel="noreferrer">[image: cat]</a>`,
		"![cat](javascript:alert(1))":    "<span>[image: cat]</span>",
		"[go](javascript:alert(1))":      "<span>go</span>",
		"[out](/signout)":                "<span>out</span>",
		"a\u202eb":                       "a&lt;U+202E&gt;b",
		"`code` and **「強調」**":            "<code>code</code> and <strong>「強調」</strong>",
		"一行目\n二行目":                       "一行目<br/>\n二行目",
	} {
		if got := string(md.blocks(source)); got != "<p>"+want+"</p>\n" || string(md.inline(source)) != want {
			t.Errorf("%q: got %q and %q, want %q", source, got, md.inline(source), want)
		}
	}
	if huge := string(md.blocks(strings.Repeat("<b>", maxMarkdownBytes))); !strings.HasPrefix(huge, "<pre>&lt;b&gt;") {
		t.Errorf("a huge text starts with %.40q", huge)
	}
}

func TestACriterionMayStartWithAnything(t *testing.T) {
	md := newMarkdown(syntax.New())
	for source, want := range map[string]string{
		"> 5 rows are paged": "&gt; 5 rows are paged", "# starts a `comment`": "# starts a <code>comment</code>",
		"404. That is the status": "404. That is the status", "- 1 is refused": "- 1 is refused", "---": "---", "    indented": "indented",
	} {
		if got := string(md.inline(source)); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestAnIssueReadsAsOnGitHub(t *testing.T) {
	md := newMarkdown(syntax.New())
	page, _ := url.Parse("https://git.test/acme/app/issues/7")
	from := origin{page: page, images: map[string]string{"https://git.test/a": "/own/a.png"}}
	for source, want := range map[string]string{
		"<details><summary>Log</summary>\n\n*x*\n</details>":       "<details><summary>Log</summary><p><em>x</em></p></details>",
		"</div></section><details open><summary>Never closed":      `<details open=""><summary>Never closed</summary></details>`,
		"<!-- from the template -->\nPress <kbd onclick=x>K</kbd>": "<p>Press <kbd>K</kbd></p>",
		"<script>alert(1)</script>":                                "&lt;script&gt;alert(1)&lt;/script&gt;",
		`<div id="approve" class="callout" style="top:0">x</div>`:  "<div>x</div>",
		`<form action="/signout"><input type=submit checked>`:      `<input checked="" type="checkbox" disabled="" aria-label="Done"/>`,
		"![shot](https://git.test/a)":                              `<p><a href="/own/a.png"><img src="/own/a.png" alt="shot"/></a></p>`,
		`<img width=80 onerror=x src="https://git.test/a">`:        `<a href="/own/a.png"><img width="80" src="/own/a.png" alt="image"/></a>`,
		`<img src="/signout" alt="x">`:                             `<a href="https://git.test/signout" rel="noreferrer">[image: x]</a>`,
		"[![ci](https://b.test/s)][1]\n\n[1]: https://b.test":      `<p><a href="https://b.test" rel="noreferrer"><span>[image: ci]</span></a></p>`,
		"#3 `#4` a/b#5 @ann :tada:": `<p><a href="https://git.test/acme/app/issues/3" rel="noreferrer">#3</a> <code>#4</code> ` +
			`<a href="https://git.test/a/b/issues/5" rel="noreferrer">a/b#5</a> <a href="https://git.test/ann" rel="noreferrer">@ann</a> 🎉</p>`,
		"> [!WARNING]\n> Hot":    `<blockquote class="alert asks"><p><strong class="alert-title">Warning</strong><br/>Hot</p></blockquote>`,
		"```go\nreturn a<b\n```": `<pre><code><span class="syntax-keyword">return</span> a&lt;b</code></pre>`,
	} {
		if got := strings.ReplaceAll(string(md.render(md.whole, source, from)), "\n", ""); got != want {
			t.Errorf("%q:\n got %s\nwant %s", source, got, want)
		}
	}
}
