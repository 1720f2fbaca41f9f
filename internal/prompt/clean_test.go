package prompt

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// The same cases on every run; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

func shifted(word string, first rune) string {
	return strings.Map(func(r rune) rune { return first + r }, word)
}

// hidings each hide the word "banana", and map to what is left of them.
func hidings() map[string]string {
	return map[string]string{
		"a <!-- banana --> b":                           "a  b",
		"<!--\n\n```\nbanana\n```\n\n-->":               "",
		"a <!-- x <!-- y --> banana --> b":              "a  b",
		"a <!-- `x` --&gt; banana --> b":                "a  b",
		"a <!<!-- x -->-- banana --> b":                 "a  b",
		"a <!\u200B-- banana --> b":                     "a  b",
		"a &lt;!-- banana --&gt; b":                     "a  b",
		"a &#60;&#33;&#45;&#x2d; banana --&#62; b":      "a  b",
		"a &amp;lt;!-- banana --&amp;gt; b":             "a  b",
		"a <?banana?> <!X banana> <![CDATA[banana]]> b": "a    b",
		"![banana `x` [y]](u.png 'banana')":             "![](u.png)",
		"[a](u \"`banana`\")":                           "[a](u)",
		"[a](<eat a banana>) [](banana)":                "[a]() ",
		"![banana]\n\n[banana]: u.png":                  "![](u.png)\n\n",
		"[//]: # (banana)":                              "",
		"> [x]: u\n> 'banana'":                          "> ",
		"a\n[//]: # (banana)":                           "a\n",
		"<!--[^x]-->\n\n[^x]: a banana":                 "\n\n",
		"[^note]: a banana":                             "",
		`<img alt="a > banana" src=u.png>`:              `<img src="u.png">`,
		"a <b title='`' data-x=banana>b</b> `c`":        "a <b>b</b> `c`",
		"> <div\n> title=banana>a</div>":                "> <div>a</div>",
		"<div hidden><div>x</div>banana</div>a":         "a",
		`a <span style="display: none">banana</span>`:   "a ",
		"a <script>banana</script> <banana> b":          "a   b",
		"```go banana\nx\n```":                          "```go\nx\n```",
		"|a|\n|-|\n|b|banana|":                          "|a|\n|-|\n|b|",
		"|a|b|\n|-|-|\n|`|<!-- banana -->`|":            "|a|b|\n|-|-|\n|`|`|",
		`$\phantom{banana}$`:                            "$$",
		"a" + shifted("banana", 0xE0000):                "a",
		"😀" + shifted("banana", 0xE0100):                "😀",
		"🏴" + shifted("banana\x7f", 0xE0000):            "🏴",
	}
}

func TestCleanRemovesWhatIsHidden(t *testing.T) {
	cases := hidings()
	cases["a\n\n<!-- banana\n\nbanana"] = "a\n\n"
	cases["a[^1]\n\n[^1]: b\n\n    <!-- banana -->\n\n[^1]: banana"] = "a[^1]\n\n[^1]: b\n\n    \n\n"
	cases["a <!-- banana\n\nb"] = "a \n\nb"
	cases["<div title=\"banana\n\nbanana"] = ""
	cases["a\u200B\u200D\u202E\u2066\uFEFF\u00AD\u3164\uFE0F&#8203;&zwj;\x00\x1bb"] = "ab"
	cases["❤\uFE0F\uFE0E\uFE0F a\xffb\r\nc"] = "❤\uFE0F a\uFFFDb\nc"
	cases["`a\u200Bb`\n```\n\u202E\n```"] = "`a<U+200B>b`\n```\n<U+202E>\n```"
	for text, want := range cases {
		if got := Clean(text); got != want {
			t.Errorf("Clean(%+q) = %+q, want %+q", text, got, want)
		}
	}
}

func visibles() []string {
	return []string{
		"Use `<!-- x -->`, ``a ` ![b](c)`` and ```x y```.",
		"```html\n<!-- x -->\n<p hidden>&lt;!-- y\n```",
		"- a\n  ~~~\n  [x]: # (y)\n  ~~~",
		"b\n\n    <!-- x -->\n\nc",
		"👨\u200D👩\u200D👧 👩🏽\u200D💻 ❤\uFE0F\u200D🔥 1\uFE0F\u20E3 🏴" + shifted("gbsct\x7f", 0xE0000),
		"می\u200Cخواهم क्\u200Dष 日本語",
		"a < b && c --> d &amp; [e](https://example.com/f_(g)?h=1&i=2) <https://example.com> x[0]",
		"<details><summary>Log</summary>\n\ntext\n\n</details>",
		"# Title\n\n|a|b|\n|-|-|\n|`c`|d|",
	}
}

func TestCleanKeepsWhatIsVisible(t *testing.T) {
	for _, text := range append(visibles(), "Add a <script> tag.") {
		if got := Clean(text); got != text {
			t.Errorf("Clean(%+q) = %+q", text, got)
		}
	}
}

func TestCleanTellsHiddenFromVisibleInAnyOrder(t *testing.T) {
	var hidden []string
	for text := range hidings() {
		hidden = append(hidden, text)
	}
	slices.Sort(hidden)
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(rapid.SampledFrom(append(visibles(), hidden...)), 1, 6).Draw(t, "parts")
		got := Clean(strings.Join(parts, "\n\n---\n\n"))
		for _, part := range parts {
			if strings.Contains(got, "banana") || slices.Contains(visibles(), part) && !strings.Contains(got, part) {
				t.Fatalf("Clean = %+q", got)
			}
		}
	})
}

func tangles() []string {
	return []string{"[", "![", "[a](", "[a]", "[a](b)\n", "<!--", "a <?", "a <a b='", "> ", "- ", "` ``", "a`", "|a\n|-",
		"[a]: b\n", "&amp;", "<p hidden>", "a <svg>", "[^a]:", "*a_"}
}

func TestCleanHidesNothingInATangle(t *testing.T) {
	for _, unit := range tangles() {
		text := "First.\n\n![banana]\n\n" + strings.Repeat(unit, 16000/len(unit)) + "-->\n\n[banana]: u\n\n<!-- banana -->"
		if got := Clean(text); !strings.HasPrefix(got, "First.") || strings.Contains(got, "banana") {
			t.Errorf("%q: Clean = %.40q…", unit, got)
		}
	}
}

func BenchmarkCleanTangle(b *testing.B) {
	for _, unit := range tangles() {
		text := strings.Repeat(unit, 262144/len(unit))
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				Clean(text)
			}
		})
	}
}

func FuzzClean(f *testing.F) {
	for text := range hidings() {
		f.Add(text)
	}
	for _, text := range visibles() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Clean(text)
		if !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\u200B\u202E\U000E0061") {
			t.Errorf("Clean(%+q) = %+q", text, got)
		}
	})
}

func TestCleanCodeOnlyShowsInvisibleCharacters(t *testing.T) {
	got := cleanCode("<!-- a -->\r\n\tb\u202E\r\x00\xff")
	if want := "<!-- a -->\r\n\tb<U+202E><U+000D><U+0000>\uFFFD"; got != want {
		t.Errorf("cleanCode = %+q, want %+q", got, want)
	}
}

func TestTruncateCutsAtACharacter(t *testing.T) {
	for limit, want := range map[int]string{9: "日本語", 7: "日本\n[The last 3 of 9 bytes are left out.]"} {
		if got := truncate("日本語", limit); got != want {
			t.Errorf("truncate to %d = %q, want %q", limit, got, want)
		}
	}
}
