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
)

// Verbs lists those that factory knows.
func Verbs() []Verb { return []Verb{Fix, Review, Steer, Retry, Cancel, Pause, Resume, Approve, Reject} }

// Command is a line of a comment that is addressed to factory.
type Command struct {
	Verb Verb `json:"verb"`
	// Text runs to the next command, or to the end of the comment.
	Text string `json:"text"`
	// Mention says that the line starts with factory's account. Verb is then empty, unless that is all the text.
	Mention bool `json:"mention"`
}

var (
	slashLine   = regexp.MustCompile(`(?i)^ {0,3}/factory(?:[\s\p{Zs}]+|$)([^\s\p{Zs}:.,!]*)[:.,!]*`)
	mentionLine = regexp.MustCompile(`(?i)^ {0,3}@([\w-]+)(?:\[bot\])?(?:[\s\p{Zs}:,]+|$)`)
)

// Commands returns the commands in a comment, and the text before the first. A command starts a
// line, outside quotes, code and HTML. account is the login whose mention counts too, or empty.
func Commands(body, account string) (lead string, commands []Command) {
	body = markup.PlainLines(body)
	lines := commandLines(body, strings.TrimSuffix(account, "[bot]"))
	end := len(body)
	for _, line := range slices.Backward(lines) {
		line.Text, end = strings.TrimSpace(body[line.textStart:end]), line.start
		if alone := Verb(strings.ToLower(strings.TrimRight(line.Text, ".!"))); line.Mention && slices.Contains(Verbs(), alone) {
			line.Verb, line.Text = alone, ""
		}
		commands = append(commands, line.Command)
	}
	slices.Reverse(commands)
	return strings.TrimSpace(body[:end]), commands
}

// OnlyCommands reports whether a comment tells factory what to do next, and asks nothing of the code.
func OnlyCommands(body, account string) bool {
	lead, commands := Commands(body, account)
	return lead == "" && len(commands) > 0 && !slices.ContainsFunc(commands, func(c Command) bool {
		return c.Text != "" && (c.Verb == Fix || c.Mention)
	})
}

type commandLine struct {
	Command
	start, textStart int
}

func commandLines(body, account string) (found []commandLine) {
	at, quoted := 0, false
	for line := range strings.Lines(body) {
		// A quote goes on to the next empty line, with or without its mark.
		text := strings.TrimSpace(line)
		quoted = text != "" && (quoted || text[0] == '>')
		if slash := slashLine.FindStringSubmatch(line); slash != nil && !quoted {
			found = append(found, commandLine{Command{Verb: Verb(strings.ToLower(slash[1]))}, at, at + len(slash[0])})
		} else if mention := mentionLine.FindStringSubmatch(line); mention != nil && !quoted && strings.EqualFold(mention[1], account) {
			found = append(found, commandLine{Command{Mention: true}, at, at + len(mention[0])})
		}
		at += len(line)
	}
	if len(found) == 0 {
		return nil
	}
	layout := markup.Parse(body)
	return slices.DeleteFunc(found, func(line commandLine) bool {
		return line.start >= layout.Understood || slices.ContainsFunc(layout.Spans, func(span markup.Span) bool {
			return span.Start < line.textStart && line.start < span.End-1
		})
	})
}
