package testrun

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/terminal"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxText = 32 << 10
	// The end gets the larger share, because failures are summed up there.
	headBytes = maxText / 4
	tailBytes = maxText - headBytes - 64

	maxLine = 64 << 10 // a longer one is read in pieces
	// Text is masked in batches that overlap, so that a secret is found even if it spans lines or pieces.
	maskBatch   = 256 << 10
	maskOverlap = 32 << 10
)

// Output is what a command printed. Its text is valid UTF-8. Except in Shown, the only control characters are tabs and newlines.
type Output struct {
	// Text is all of it, or else its start and its end. `go test -json` is given as its plain text.
	Text string `json:"text,omitempty"`
	// Excerpt is the part that matters if the command failed.
	Excerpt string `json:"excerpt,omitempty"`
	// Shown is Text for a person: it has codes for its colours, and the lines of Excerpt that Text left out.
	Shown string `json:"shown,omitempty"`
	// MissingProgram is the last program that a shell or the like could not find.
	MissingProgram string `json:"missing_program,omitempty"`
	Tests          Tests  `json:"tests,omitzero"`
	// Digest covers every line, kept or not.
	Digest Digest `json:"digest,omitzero"`
	// Sample holds distinct lines of a log that was too long for Text, for Difference to show.
	Sample string `json:"sample,omitempty"`
}

// Log reads a command's stdout and stderr as they come, in bounded memory. It is safe for concurrent use.
type Log struct {
	mu       sync.Mutex
	mask     func(string) string
	line     []byte // as written, up to a newline that has not come
	screen   terminal.Screen
	unmasked []byte // plain text
	palette  palette

	recorder *recorder
	goTests  goTests
	tap      tapTests
	cargo    cargoTests

	head    []byte
	tail    work.Tail
	size    int64
	excerpt excerpt
	shapes  shapes
	missing string
	output  *Output
}

// NewLog returns an empty log. Mask, which may be nil, sees text after its colours are gone and before it is cut.
func NewLog(mask func(string) string) *Log {
	if mask == nil {
		mask = unmasked
	}
	tests := newRecorder(mask)
	return &Log{
		mask: mask, palette: palette{}, recorder: tests, tail: work.Tail{Limit: maxText},
		goTests: goTests{recorder: tests, open: map[string]*goPackage{}},
		cargo:   cargoTests{recorder: tests},
		tap:     tapTests{recorder: newRecorder(mask)},
	}
}

func unmasked(text string) string { return text }

// Write never fails.
func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for rest := p; len(rest) > 0 && l.output == nil; {
		piece, _, ended := bytes.Cut(rest[:min(len(rest), maxLine-len(l.line))], []byte("\n"))
		l.line, rest = append(l.line, piece...), rest[len(piece):]
		if ended {
			l.screen.Print(string(l.line) + "\n")
			for _, line := range l.screen.Scrolled() {
				l.read(line, "\n")
			}
			l.line, rest = l.line[:0], rest[1:]
		} else if len(l.line) == maxLine {
			l.shortenLine()
		}
	}
	return len(p), nil
}

// shortenLine makes room in a line that does not end. Its last part stays, since a test's verdict may follow there.
func (l *Log) shortenLine() {
	cut := maxLine - 1024
	if progress := bytes.LastIndexByte(l.line[:cut], '\r'); progress >= 0 {
		l.line = append(l.line[:0], l.line[progress+1:]...)
		return
	}
	if escape := bytes.LastIndexByte(l.line[:cut], '\x1b'); escape > cut-256 {
		cut = escape
	}
	for i := 1; i < utf8.UTFMax && !utf8.RuneStart(l.line[cut]); i++ {
		cut--
	}
	l.flush(string(l.line[:cut]))
	l.line = append(l.line[:0], l.line[cut:]...)
}

// flush reads all that is on the screen, up to a line that has not ended.
func (l *Log) flush(unended string) {
	l.screen.Print(unended)
	lines := l.screen.Clear()
	for _, line := range lines[:len(lines)-1] {
		l.read(line, "\n")
	}
	l.read(lines[len(lines)-1], "")
}

func (l *Log) read(printed terminal.Line, ending string) {
	line := l.palette.learn(printed)
	if event, ok := parseGoEvent(line); ok {
		l.goTests.readEvent(event)
		line, ending = l.palette.learn(terminal.Read(event.Output)...), ""
	} else if !l.goTests.read(line) {
		l.tap.read(line)
		l.cargo.read(line)
	}
	l.unmasked = append(append(l.unmasked, line...), ending...)
	if len(l.unmasked) < maskBatch {
		return
	}
	text := l.mask(string(l.unmasked))
	cut := max(0, len(text)-maskOverlap)
	if newline := strings.LastIndexByte(text[:cut], '\n'); newline >= cut/2 {
		cut = newline + 1
	}
	for cut > 0 && !utf8.RuneStart(text[cut]) {
		cut--
	}
	l.keep(text[:cut])
	l.unmasked = append(l.unmasked[:0], text[cut:]...)
	l.palette.retain(string(l.head), string(l.tail.Bytes()), string(l.unmasked), l.excerpt.String())
}

// keep takes text that is plain and masked.
func (l *Log) keep(text string) {
	l.size += int64(len(text))
	l.head = append(l.head, text[:min(len(text), headBytes-len(l.head))]...)
	_, _ = l.tail.Write([]byte(text[max(0, len(text)-maxText):]))
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		l.shapes.read(line, l.excerpt.read(line))
		if program := missingProgram(line); program != "" {
			l.missing = strings.Clone(program)
		}
	}
}

// Output ends the log: what is written later is dropped.
func (l *Log) Output() Output {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.output == nil {
		l.flush(string(l.line))
		l.keep(l.mask(string(l.unmasked)))
		l.goTests.finish()
		l.cargo.finish()
		l.recorder.Add(l.tap.finish())
		l.output = &Output{
			Text: l.text(), Shown: l.shown(), Excerpt: l.excerpt.String(), MissingProgram: l.missing,
			Tests: l.recorder.Tests, Digest: l.shapes.digest,
		}
		if l.size > maxText {
			l.output.Sample = l.shapes.sample.String()
		}
	}
	return *l.output
}

func (l *Log) text() string {
	if l.size <= maxText {
		return string(l.tail.Bytes())
	}
	head, tail := l.ends()
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", strings.TrimSuffix(head, "\n"), l.size-int64(len(head)+len(tail)), tail)
}

// ends cuts a long log between lines, unless that would lose over half of a part.
func (l *Log) ends() (head, tail string) {
	head, tail = string(l.head), string(l.tail.Bytes())
	if i := strings.LastIndexByte(head, '\n'); i >= len(head)/2 {
		head = head[:i+1]
	}
	tail = tail[len(tail)-tailBytes:]
	if i := strings.IndexByte(tail, '\n'); i < len(tail)/2 {
		tail = tail[i+1:]
	}
	return strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
}

// Read is NewLog for text that is all at hand.
func Read(text string, mask func(string) string) Output {
	log := NewLog(mask)
	_, _ = io.WriteString(log, text)
	return log.Output()
}
