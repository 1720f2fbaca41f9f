package markdown

import (
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

var (
	backticks = regexp.MustCompile("`+")
	language  = regexp.MustCompile(`^[\w+#.-]*`)
)

// Code returns a fenced block that text cannot escape, with invisible
// characters shown. lang may be empty.
func Code(text, lang string) string {
	text = markup.ShowInvisible(markup.PlainLines(text))
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	// GitHub stops counting a fence at 255, so a longer run is broken up instead.
	const longest = 200
	if len(fence) > longest {
		fence = fence[:longest]
		text = strings.ReplaceAll(text, fence[1:], fence[1:]+" ")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return fence + language.FindString(lang) + "\n" + text + fence
}
