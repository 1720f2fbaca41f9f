package markdown

import (
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// Verb is the word after `/factory`, in lower case. It may be none that factory knows.
type Verb string

// The verbs.
const (
	Fix     Verb = "fix"
	Review  Verb = "review"
	Steer   Verb = "steer"
	Retry   Verb = "retry"
	Cancel  Verb = "cancel"
	Pause   Verb = "pause"
	Resume  Verb = "resume"
	Approve Verb = "approve"
	Reject  Verb = "reject"

	// Stop is only said in a mention. What it means depends on the place.
	Stop Verb = "stop"
)

// Verbs lists those that factory knows.
func Verbs() []Verb { return []Verb{Fix, Review, Steer, Retry, Cancel, Pause, Resume, Approve, Reject} }

// Command is a line of a comment that is addressed to factory.
type Command struct {
	Verb Verb `json:"verb"`
	// Text runs to the next command, or to the end of the comment.
	Text string `json:"text"`
	// Mention says that the line starts with factory's account. Verb is then empty, unless the text only names one.
	Mention bool `json:"mention"`
	// Polite says that such a mention has more words than its verb, as in "pause please".
	Polite bool `json:"polite,omitempty"`
	// MidLine says that it starts a sentence but no line, and so is not to be obeyed.
	MidLine bool `json:"mid_line,omitempty"`
}

// Asks reports whether the command asks something of a pull request's code.
func (c Command) Asks() bool { return c.Text != "" && (c.Verb == Fix || c.Mention) }

const slashAndVerb = `/factory(?:[\s\p{Zs}]+|$)([^\s\p{Zs}:.,!]*)[:.,!]*`

var (
	slashLine     = regexp.MustCompile(`(?i)^ {0,3}(?:(?:[-*+]|\d{1,9}[.)]) {1,4})?(\*{1,3}|_{1,3}|)` + slashAndVerb)
	slashSentence = regexp.MustCompile(`(?i)[.,:;!?] +(` + slashAndVerb + `)`)
	mentionLine   = regexp.MustCompile(`(?i)^ {0,3}@([\w-]+)(?:\[bot\])?(?:[\s\p{Zs}:,]+|$)`)
)

// Commands returns the commands in a comment, and the text before the first. A command starts a line or a
// list's item, outside quotes, code and HTML. account is the login whose mention counts too, or empty.
func Commands(body, account string) (lead string, commands []Command) {
	lead, lines := split(body, account)
	for _, line := range lines {
		commands = append(commands, line.Command)
	}
	return strings.TrimSpace(lead), commands
}

// OnlyCommands reports whether a comment tells factory what to do next, and asks nothing of the code.
func OnlyCommands(body, account string) bool {
	lead, commands := Commands(body, account)
	return lead == "" && len(commands) > 0 && !slices.ContainsFunc(commands, Command.Asks)
}

// WithoutRequests removes from a comment the commands that ask something and that void picks by their place, from 1.
func WithoutRequests(body, account string, void func(n int) bool) string {
	lead, lines := split(body, account)
	kept := []string{lead}
	for i, line := range lines {
		if !line.Asks() || !void(i+1) {
			kept = append(kept, line.source)
		}
	}
	if len(kept) > len(lines) {
		return body
	}
	return strings.Join(kept, "")
}

type commandLine struct {
	Command
	start, textStart int
	emphasis         string // the mark that is still open where the text starts
	source           string
}

func split(body, account string) (lead string, lines []commandLine) {
	body = markup.PlainLines(body)
	lines = commandLines(body, strings.TrimSuffix(account, "[bot]"))
	end := len(body)
	for i := range slices.Backward(lines) {
		line := &lines[i]
		line.source, line.Text = body[line.start:end], strings.TrimSpace(withoutCloser(body[line.textStart:end], line.emphasis))
		if line.Mention {
			line.Command = mentionOf(line.Text)
		}
		end = line.start
	}
	return body[:end], lines
}

// withoutCloser drops the first mark that ends a word.
func withoutCloser(text, mark string) string {
	if mark == "" {
		return text
	}
	at := regexp.MustCompile(regexp.QuoteMeta(mark) + `(?:[\s.,:;!?]|$)`).FindStringIndex(text)
	if at == nil {
		return text
	}
	return text[:at[0]] + text[at[0]+len(mark):]
}

func commandLines(body, account string) (found []commandLine) {
	at, quoted := 0, false
	for line := range strings.Lines(body) {
		// A quote goes on to the next empty line, with or without its mark.
		text := strings.TrimSpace(line)
		quoted = text != "" && (quoted || text[0] == '>')
		if command, ok := commandIn(line, account); ok && !quoted {
			command.start, command.textStart = at+command.start, at+command.textStart
			found = append(found, command)
		}
		at += len(line)
	}
	if len(found) == 0 {
		return nil
	}
	layout := markup.Parse(body)
	found = slices.DeleteFunc(found, func(line commandLine) bool {
		return line.start >= layout.Understood || slices.ContainsFunc(layout.Spans, func(span markup.Span) bool {
			return span.Start < line.textStart && line.start < span.End-1
		})
	})
	// Beside a proper command, one in mid-line is only text.
	if proper := slices.DeleteFunc(slices.Clone(found), func(line commandLine) bool { return line.MidLine }); len(proper) > 0 {
		return proper
	}
	return found[:min(len(found), 1)]
}

func commandIn(line, account string) (found commandLine, ok bool) {
	if slash := slashLine.FindStringSubmatch(line); slash != nil {
		verb, closed := strings.CutSuffix(slash[2], slash[1])
		found.Verb, found.textStart = Verb(strings.ToLower(verb)), len(slash[0])
		if !closed {
			found.emphasis = slash[1]
		}
		return found, true
	}
	if mention := mentionLine.FindStringSubmatch(line); mention != nil && strings.EqualFold(mention[1], account) {
		return commandLine{Command: Command{Mention: true}, textStart: len(mention[0])}, true
	}
	if at := slashSentence.FindStringSubmatchIndex(line); at != nil {
		verb := Verb(strings.ToLower(line[at[4]:at[5]]))
		return commandLine{Command: Command{Verb: verb, MidLine: true}, start: at[2], textStart: at[3]}, slices.Contains(Verbs(), verb)
	}
	return found, false
}
