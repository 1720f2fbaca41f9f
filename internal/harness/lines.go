package harness

import (
	"encoding/json"
	"errors"
)

const (
	// maxMember is several times the longest reply that a model can write.
	maxMember = 4 << 20
	maxLine   = 3 * maxMember
)

// Lines splits output into lines of JSON in bounded memory. A line can hold
// whole files beside the few fields that matter, so an oversized line is not
// dropped: it only loses its oversized top-level members.
type Lines struct {
	memberLimit, lineLimit int
	emit                   func(line []byte, cut bool)

	line     []byte
	member   int // where the current top-level member starts, including its comma
	depth    int
	inString bool
	escaped  bool
	skipping bool // the current member is being left out
	cut      bool // some member was left out
}

// NewLines calls emit for each line, and says whether it lost a member. The line is good only during the call.
func NewLines(emit func(line []byte, cut bool)) *Lines {
	return &Lines{memberLimit: maxMember, lineLimit: maxLine, emit: emit}
}

func (l *Lines) Write(p []byte) (int, error) {
	for _, c := range p {
		if c == '\n' {
			l.Flush()
		} else {
			l.take(c)
		}
	}
	return len(p), nil
}

func (l *Lines) take(c byte) {
	if l.endsMember(c) {
		l.skipping = false
		l.member = len(l.line)
		if c == ',' && l.member > 0 && l.line[l.member-1] == '{' {
			return // every member so far was left out
		}
	}
	if l.skipping {
		return
	}
	l.line = append(l.line, c)
	switch {
	case c == '{' && len(l.line) == 1:
		l.member = 1
	case len(l.line)-l.member > l.memberLimit || len(l.line) > l.lineLimit && l.depth != 0:
		l.line, l.skipping, l.cut = l.line[:l.member], true, true
	}
}

// endsMember follows the nesting and reports whether c closes a top-level member.
func (l *Lines) endsMember(c byte) bool {
	switch {
	case l.escaped:
		l.escaped = false
	case l.inString:
		l.escaped, l.inString = c == '\\', c != '"'
	case c == '"':
		l.inString = true
	case c == '{' || c == '[':
		l.depth++
	case c == '}' || c == ']':
		l.depth--
		return l.depth == 0 && len(l.line) <= l.lineLimit
	case c == ',':
		return l.depth == 1
	}
	return false
}

// Flush takes what is left for a line, though it lacks its newline.
func (l *Lines) Flush() {
	if len(l.line) > 0 {
		l.emit(l.line, l.cut)
	}
	*l = Lines{memberLimit: l.memberLimit, lineLimit: l.lineLimit, emit: l.emit, line: l.line[:0]}
}

// DecodeLine reports whether a line is JSON. A field of an unexpected type is skipped, and the others still count.
func DecodeLine[T any](line []byte, into *T) bool {
	err := json.Unmarshal(line, into)
	_, mismatch := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mismatch
}
