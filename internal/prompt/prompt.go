// Package prompt writes what the agent is told. The wording is in templates/.
//
// Text from a repository, from a person or from a model has the type Text, and
// can reach a prompt only cleaned, limited and inside a fence.
package prompt

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"

	"github.com/atelier-works/factory/internal/work"
)

//go:embed templates/*.md
var templates embed.FS

// Text is untrusted text.
type Text string

// String keeps a template that prints a Text directly from leaking it.
func (Text) String() string { return "(text left out: it was not cleaned)" }

var blankLines = regexp.MustCompile(`\n{3,}`)

func render[T any](name string, input T) (string, error) {
	fence := newFence()
	var data []string // kept aside, so that tidying the template's blank lines leaves data as it is
	const placeholder = "\x00"
	parsed, err := template.New(name).Funcs(template.FuncMap{
		"open": fence.opening, "close": fence.closing, "visible": visible, "words": Saying.words,
		"line":  func(text Text) string { return work.Shorten(work.Line(clean(string(text), true)), 500) },
		"prose": func(text Text, limit int) string { return truncate(strings.TrimSpace(Clean(string(text))), limit) },
		"code":  func(text Text, limit int) string { return truncate(cleanCode(string(text)), limit) },
		"fence": func(cleaned string) string {
			data = append(data, fence.wrap(cleaned))
			return placeholder
		},
	}).ParseFS(templates, "templates/*.md")
	if err != nil {
		return "", fmt.Errorf("read the prompt templates: %w", err)
	}
	var frame, whole strings.Builder
	if err := parsed.ExecuteTemplate(&frame, name, input); err != nil {
		return "", fmt.Errorf("write the prompt %s: %w", name, err)
	}
	for i, part := range strings.Split(blankLines.ReplaceAllString(frame.String(), "\n\n"), placeholder) {
		if i > 0 {
			whole.WriteString(strings.TrimSuffix(data[i-1], "\n"))
		}
		whole.WriteString(part)
	}
	return strings.TrimSpace(whole.String()) + "\n", nil
}
