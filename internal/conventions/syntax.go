package conventions

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

var (
	importMark  = regexp.MustCompile(`(?:^|\s)[*_(]*@((?:\\ |[^\s#])+)`)
	frontMatter = regexp.MustCompile(`(?s)\A---\r?\n(.*?)\n---`)
	listedGlob  = regexp.MustCompile(`(?:\{[^}]*\}|[^,])+`)
)

// imports returns the files of the commit that a text names as @path, outside code and comments.
func (c *Commit) imports(from, text string) (names []string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	spans := markup.Parse(text).Spans
	for _, match := range importMark.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		if slices.ContainsFunc(spans, func(span markup.Span) bool {
			return span.Start <= start && start < span.End &&
				(span.Kind == markup.Code || strings.HasPrefix(text[span.Start:], "<!--"))
		}) {
			continue
		}
		written := strings.ReplaceAll(text[start:end], `\ `, " ")
		for _, target := range []string{written, strings.TrimRight(written, ".,;:!?)*_")} { // it may end a sentence
			if name := resolve(from, target); c.files[name].ID != "" {
				names = append(names, name)
				break
			}
		}
	}
	return names
}

// rulePaths returns the globs in a rule's front matter: a list, or one text with commas.
// If they cannot be read there are none, so the rule is given to all work and the model reads them itself.
func rulePaths(text string) (globs []string) {
	var fields struct{ Paths yaml.Node }
	if match := frontMatter.FindStringSubmatch(text); match == nil || yaml.Unmarshal([]byte(match[1]), &fields) != nil {
		return nil
	}
	for _, node := range append(fields.Paths.Content, &fields.Paths) {
		for _, glob := range listedGlob.FindAllString(node.Value, -1) {
			globs = append(globs, strings.TrimSpace(glob))
		}
	}
	return globs
}
