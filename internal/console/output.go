package console

import (
	"html/template"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
	"github.com/atelier-works/factory/internal/terminal"
	"github.com/atelier-works/factory/internal/testrun"
)

// screen is a command's output, for the template "terminal".
type screen struct {
	ID             string // of the fold that holds Earlier
	Earlier, Shown template.HTML
	EarlierLines   int
}

func screenOf(output string) screen { return screen{Shown: linesHTML(terminal.Read(output))} }

// screenAtFailure folds what comes before the first failure. If none is recognised, it shows the end.
func screenAtFailure(id, output string) screen {
	const context, ending, worthFolding = 2, 15, 5
	lines := terminal.Read(strings.TrimLeft(output, "\n"))
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Plain()
	}
	from := len(lines) - ending
	if at, found := testrun.FailureAt(texts); found {
		from = at - context
	}
	if from < worthFolding {
		from = 0
	}
	return screen{ID: id, Earlier: linesHTML(lines[:from]), EarlierLines: from, Shown: linesHTML(lines[from:])}
}

func linesHTML(lines []terminal.Line) template.HTML {
	var html strings.Builder
	for i, line := range lines {
		if i > 0 {
			html.WriteByte('\n')
		}
		for _, span := range line {
			text := template.HTMLEscapeString(markup.ShowInvisible(span.Text))
			if span.Style != (terminal.Style{}) {
				text = `<span class="` + styleClasses(span.Style) + `">` + text + "</span>"
			}
			html.WriteString(text)
		}
	}
	return template.HTML(html.String())
}

// styleClasses always puts dark text on a coloured background, since the two colours that a program chose may be unreadable together.
func styleClasses(style terminal.Style) string {
	const black, grey = 1, 9
	var classes []string
	colour := style.Colour
	if filled := style.Background != 0 && style.Background != black && style.Background != grey; filled != style.Invert {
		classes = append(classes, "filled")
		if filled {
			colour = style.Background
		}
	}
	if colour > 0 {
		classes = append(classes, "ansi-"+strconv.Itoa(int(colour-1)%8))
	}
	if style.Bold {
		classes = append(classes, "bold")
	}
	if style.Dim {
		classes = append(classes, "dim")
	}
	if style.Underline {
		classes = append(classes, "underlined")
	}
	return strings.Join(classes, " ")
}
