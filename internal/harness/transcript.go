package harness

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/atelier-works/factory/internal/secret"
)

// Sizes in bytes.
const (
	MaxText    = 8 << 10
	MaxSummary = 200
)

// Transcript makes an agent's words fit to store and to print. It masks before
// it shortens, because half a secret can no longer be recognised.
type Transcript struct{ Masker *secret.Masker }

// Said is the entry for the agent's prose.
func (t Transcript) Said(text string) Entry { return Entry{Kind: EntryText, Text: t.text(text)} }

// Call is the entry for a tool call. subject is what it is about, such as a command or a path.
func (t Transcript) Call(tool, subject, input string) Entry {
	tool = t.Line(tool)
	return Entry{Kind: EntryToolCall, Tool: tool, Summary: t.Line(tool + " " + subject), Text: t.text(input)}
}

// Returned is the entry for what a tool returned.
func (t Transcript) Returned(tool, output string, failed bool) Entry {
	return Entry{Kind: EntryToolResult, Tool: t.Line(tool), Text: t.text(output), IsError: failed}
}

// TooLarge is the entry in place of a message that was cut from its line.
func (Transcript) TooLarge() Entry {
	return Entry{Kind: EntryNote, Text: "A message was too large to show."}
}

// Line is text on one short line.
func (t Transcript) Line(text string) string { return clip(t.readable(text), MaxSummary) }

// Quote returns what was said, or else the end of stderr, to follow a sentence.
func (t Transcript) Quote(said, stderr string) string {
	const size = 600
	if said = t.readable(said); strings.TrimSpace(said) == "" {
		said = t.readable(stderr)
		said = strings.ToValidUTF8(said[max(0, len(said)-size):], "")
	}
	if said = clip(said, size); said == "" {
		return ""
	}
	return " It said: " + said
}

var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// readable masks last, because removing a character can join the halves of a secret.
func (t Transcript) readable(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, terminalCode.ReplaceAllString(text, ""))
	return t.Masker.Mask(strings.Trim(text, "\n"))
}

// text leaves out the middle of a long text, since output tends to end with its verdict.
func (t Transcript) text(text string) string {
	if text = t.readable(text); len(text) <= MaxText {
		return text
	}
	const gap = "\n[…]\n"
	const half = (MaxText - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}

// clip puts the start of text on one line.
func clip(text string, size int) string {
	const more = "…"
	if len(text) > size {
		text = strings.ToValidUTF8(text[:size-len(more)], "") + more
	}
	return strings.Clone(strings.Join(strings.Fields(text), " ")) // lets go of the long original
}
