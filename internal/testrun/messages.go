package testrun

import (
	"regexp"
	"strings"
)

const (
	maxMessages     = 100
	maxMessageLines = 20 // not bytes, or a longer path would move the cut
)

// Messages holds the start of what failing tests said, by their names.
type Messages map[string][]string

// stackFrame matches the lines that tell how a failure was reached, which any refactoring changes.
var stackFrame = regexp.MustCompile(`^(at:? |❯ |note: run with )|:\d+:\d+\)?$|\((<anonymous>|index \d+)\)$`)

func (m *Messages) add(name string, lines ...string) {
	for _, line := range lines {
		kept := (*m)[name]
		if len(kept) >= maxMessageLines || kept == nil && len(*m) >= maxMessages {
			return
		}
		if line = strings.TrimSpace(line); line == "" || stackFrame.MatchString(line) {
			continue
		}
		if *m == nil {
			*m = Messages{}
		}
		(*m)[name] = append(kept, strings.Clone(shorten(line)))
	}
}

// FailDifferently picks, from tests that fail in both runs, those whose messages have changed, and lists the changes.
// Times, paths and line numbers do not count. A test is left out if either run kept no message for it.
func FailDifferently(base, change Tests, names []string) (changed []string, listing string) {
	for _, name := range names {
		before, after := strings.Join(base.Messages[name], "\n"), strings.Join(change.Messages[name], "\n")
		if before == "" || after == "" || before == after {
			continue
		}
		if difference := Difference(Read(before, nil), Read(after, nil)); difference != "" {
			changed = append(changed, name)
			if len(listing) < differenceBytes {
				listing += name + "\n" + difference + "\n"
			}
		}
	}
	return changed, strings.TrimSuffix(listing, "\n")
}
