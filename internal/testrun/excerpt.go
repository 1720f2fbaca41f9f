package testrun

import (
	"cmp"
	"slices"
	"strings"
)

const (
	maxShownLine   = 400
	failuresBytes  = 4500
	passageBytes   = 1500 // so that one long failure leaves room for the next
	hintBytes      = 400
	closingBytes   = 1200
	maxRecentLines = 100
	maxOpenGoTests = 200
)

// excerpt picks the lines that explain a failure.
type excerpt struct {
	count  int
	recent [maxRecentLines]numberedLine // a ring
	// hints only mention an error, as the logs of passing tests also do. They get the room that failures leave.
	failures, hints passages
	// With -v, Go prints a test's messages before it is known whether the test fails.
	goTest     string
	goMessages map[string][]numberedLine
}

type numberedLine struct {
	number int
	text   string
}

type passages struct {
	lines []numberedLine
	bytes int
	room  int // what is left for the passage that is being read
}

func (p *passages) add(lines ...numberedLine) {
	for _, line := range lines {
		if p.room > 0 && p.bytes < failuresBytes {
			p.lines = append(p.lines, numberedLine{line.number, strings.Clone(line.text)})
			p.bytes, p.room = p.bytes+line.size(), p.room-line.size()
		}
	}
}

// size allows for a newline and a mark of omission.
func (l numberedLine) size() int { return len(l.text) + 5 }

// read reports whether the line speaks of a failure.
func (e *excerpt) read(text string) bool {
	if strings.TrimSpace(text) == "" {
		return false
	}
	previous := e.recent[e.count%maxRecentLines]
	e.count++
	line := numberedLine{e.count, shorten(text)}
	e.recent[e.count%maxRecentLines] = numberedLine{line.number, strings.Clone(line.text)}
	messages := e.followGoTest(e.recent[e.count%maxRecentLines])
	text = strings.TrimSpace(line.text)
	switch {
	case isPassing(text):
		e.failures.room, e.hints.room = 0, 0
	case containsAny(text, "node:internal/", "(node:", "at /rustc/"): // frames of the runtime
	case isFailure(line.text, text):
		e.failures.room, e.hints.room = passageBytes, 0
		if strings.HasPrefix(previous.text, "# ") && !strings.HasPrefix(text, "not ok") { // Go names the package there
			e.failures.add(previous)
		}
		e.failures.add(messages...)
		e.failures.room = passageBytes
		e.failures.add(line)
		return true
	case e.failures.room > 0:
		e.failures.add(line)
	case containsAny(text, "rror", "ERR", "fail", "Fail", "FAIL", "xception", "not found", "No such"):
		if e.hints.room <= 0 && previous.number > 0 && !isPassing(strings.TrimSpace(previous.text)) {
			e.hints.room = hintBytes
			e.hints.add(previous)
		}
		e.hints.room = hintBytes
		e.hints.add(line)
		return true
	default:
		e.hints.add(line)
	}
	return false
}

// followGoTest returns the last messages of the test whose verdict the line is.
func (e *excerpt) followGoTest(line numberedLine) []numberedLine {
	if test, ok := cutGoResult(line.text); ok {
		messages := e.goMessages[test.name]
		delete(e.goMessages, test.name)
		e.goTest = ""
		return messages
	}
	if name, ok := cutGoRunning(line.text); ok {
		e.goTest = name
	} else if e.goTest != "" && !strings.HasPrefix(line.text, "=== ") {
		if e.goMessages == nil || len(e.goMessages) > maxOpenGoTests {
			e.goMessages = map[string][]numberedLine{}
		}
		e.goMessages[e.goTest] = lastLines(append(e.goMessages[e.goTest], line), passageBytes)
	}
	return nil
}

func (e *excerpt) String() string { return joined(e.chosen()) }

func (e *excerpt) chosen() []numberedLine {
	chosen, room := slices.Clone(e.failures.lines), failuresBytes-e.failures.bytes
	for _, hint := range e.hints.lines {
		if room > 0 && (len(e.failures.lines) == 0 || hint.number > e.failures.lines[0].number) {
			chosen, room = append(chosen, hint), room-hint.size()
		}
	}
	var recent []numberedLine
	for number := max(1, e.count-maxRecentLines+1); number <= e.count; number++ {
		line := e.recent[number%maxRecentLines]
		if len(chosen) == 0 || number > chosen[0].number && (number > e.count-3 || !isPassing(strings.TrimSpace(line.text))) {
			recent = append(recent, line)
		}
	}
	if len(chosen) > 0 {
		room = 0
	}
	chosen = append(chosen, lastLines(recent, closingBytes+room)...)
	slices.SortFunc(chosen, func(a, b numberedLine) int { return cmp.Compare(a.number, b.number) })
	return slices.Compact(chosen)
}

func joined(chosen []numberedLine) string {
	var lines []string
	for i, line := range chosen {
		if i > 0 && line.number > chosen[i-1].number+1 {
			lines = append(lines, "…")
		}
		lines = append(lines, line.text)
	}
	return strings.Join(lines, "\n")
}

func lastLines(lines []numberedLine, room int) []numberedLine {
	for i, line := range slices.Backward(lines) {
		if room -= line.size(); room < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// FailureAt returns the index of the line at which a failure is first reported, if one is recognised.
func FailureAt(lines []string) (index int, found bool) {
	var e excerpt
	var indexes []int // by the excerpt's numbers
	for i, line := range lines {
		e.read(line)
		if e.count > len(indexes) {
			indexes = append(indexes, i)
		}
		if len(e.failures.lines) > 0 {
			return indexes[e.failures.lines[0].number-1], true
		}
	}
	return 0, false
}
