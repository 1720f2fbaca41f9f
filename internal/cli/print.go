package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// withJSONFlag gives a command the flag --json.
func (a *app) withJSONFlag(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
	return cmd
}

// output prints a value as JSON, or as its text for a person.
func output[T any](a *app, value T, text func(T) string) error {
	if a.json {
		return printJSON(a.out, value)
	}
	_, err := io.WriteString(a.out, text(value))
	return err
}

func printJSON[T any](to io.Writer, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(to, "%s\n", escapeControls(encoded))
	}
	return err
}

// controls are those that JSON leaves as they are and that safeWriter would replace.
var controls = regexp.MustCompile(`[\x7f-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func escapeControls(encoded []byte) string {
	return controls.ReplaceAllStringFunc(string(encoded), func(char string) string { return fmt.Sprintf(`\u%04x`, []rune(char)[0]) })
}

// table aligns a row for each entry under tab-separated headings. Free text
// belongs in the last column, where its width does not matter.
func table[T any](headings string, entries []T, row func(T) []string) string {
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if headings != "" {
		fmt.Fprintln(aligned, headings)
	}
	for _, entry := range entries {
		cells := row(entry)
		for i, cell := range cells {
			cells[i] = work.Line(cell)
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	_ = aligned.Flush() // a Builder does not fail
	return text.String()
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ") + "\n"
}

func money(usd float64, estimated bool) string {
	if estimated {
		return fmt.Sprintf("~$%.2f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// roughDuration is a length of time in its largest unit.
func roughDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%.0fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%.0fm", d.Minutes())
	case d < 2*day:
		return fmt.Sprintf("%.0fh", d.Hours())
	}
	return fmt.Sprintf("%.0fd", d.Hours()/24)
}

func ago(t time.Time) string { return roughDuration(time.Since(t)) + " ago" }

// nextPageHint tells a person how to get the next page of a list.
func nextPageHint(next string) string {
	if next == "" {
		return ""
	}
	return "More: add --cursor " + next + "\n"
}

func ahead(t time.Time) string { return "in " + roughDuration(time.Until(t)) }

// localTime is a time in the reader's zone.
func localTime(t time.Time) string { return t.Local().Format("Mon 2 Jan 15:04 MST") }

// safeWriter keeps secrets and escape codes from reaching a terminal. Each
// Write has to hold whole lines.
type safeWriter struct {
	to     io.Writer
	masker *secret.Masker
}

func (w safeWriter) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.to, work.Printable(w.masker.Mask(string(text))))
	return len(text), err
}
