package markdown

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// Rewrite carries the change from old to next into a text that began as old, and that
// people may have edited. Every line of theirs stays. Doing it twice changes nothing more.
func Rewrite(text, old, next string) (rewritten string, changed bool) {
	current, before, after := lines(text), lines(old), lines(next)
	holds := func(text []string, line string) bool { return line == "" || slices.Contains(text, line) }
	due := slices.ContainsFunc(after, func(line string) bool { return !holds(before, line) && !holds(current, line) }) ||
		slices.ContainsFunc(before, func(line string) bool { return !holds(after, line) && holds(current, line) })
	if !due {
		return text, false
	}
	inserted, removed := make([][]string, len(before)+1), make([]bool, len(before))
	for _, version := range [][]string{current, after} {
		for _, diff := range lcs.DiffLines(before, version) {
			inserted[diff.Start] = append(inserted[diff.Start], version[diff.ReplStart:diff.ReplEnd]...)
			for i := diff.Start; i < diff.End; i++ {
				removed[i] = true
			}
		}
	}
	var merged []string
	for i, line := range before {
		merged = append(merged, inserted[i]...)
		if !removed[i] {
			merged = append(merged, line)
		}
	}
	return strings.Join(append(merged, inserted[len(before)]...), "\n"), true
}

// lines undoes what GitHub's editor does to line endings.
func lines(text string) []string {
	return strings.Split(strings.TrimRight(markup.PlainLines(text), " \n"), "\n")
}
