package discord

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Message is what a client sent.
type Message struct {
	Content  string  `json:"content"`
	Username string  `json:"username"`
	Embeds   []Embed `json:"embeds"`
	// ThreadName names the post that the message starts in a forum channel.
	ThreadName string `json:"thread_name,omitempty"`
	// AllowedMentions is nil if the client left it to Discord, which then
	// notifies the users that the content mentions.
	AllowedMentions *AllowedMentions `json:"allowed_mentions"`
}

// AllowedMentions says whom a message may notify.
type AllowedMentions struct {
	Parse []string `json:"parse"`
	Users []string `json:"users"`
	Roles []string `json:"roles"`
}

// Embed is a card in a message.
type Embed struct {
	Title       string  `json:"title"`
	Description string  `json:"description"`
	URL         string  `json:"url"`
	Color       int     `json:"color"`
	Fields      []Field `json:"fields"`
	Footer      struct {
		Text string `json:"text"`
	} `json:"footer"`
	Author struct {
		Name string `json:"name"`
	} `json:"author"`
}

// Field is a named value in an embed.
type Field struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Inline bool   `json:"inline"`
}

// Text returns all that the message shows, and its links, one piece a line.
func (m Message) Text() string {
	pieces := []string{m.Content}
	for _, e := range m.Embeds {
		pieces = append(append(pieces, e.pieces()...), e.URL)
	}
	text := strings.Join(slices.DeleteFunc(pieces, func(s string) bool { return s == "" }), "\n")
	return codeOrEscape.ReplaceAllStringFunc(text, func(found string) string { return strings.TrimPrefix(found, `\`) })
}

var codeOrEscape = regexp.MustCompile("`[^`]+`|\\\\[[:punct:]]")

// pieces returns the texts that count towards the limit on all embeds.
func (e Embed) pieces() []string {
	pieces := []string{e.Author.Name, e.Title, e.Description}
	for _, f := range e.Fields {
		pieces = append(pieces, f.Name, f.Value)
	}
	return append(pieces, e.Footer.Text)
}

func (m Message) check() error {
	if strings.TrimSpace(m.Content) == "" && len(m.Embeds) == 0 {
		return errors.New("the message is empty")
	}
	problems := []error{fits("content", m.Content, 2000), fits("username", m.Username, 80), fits("thread_name", m.ThreadName, 100)}
	if len(m.Embeds) > 10 {
		problems = append(problems, errors.New("there are more than 10 embeds"))
	}
	var all []string
	for _, e := range m.Embeds {
		problems, all = append(problems, e.check()), append(all, e.pieces()...)
	}
	return errors.Join(append(problems, fits("the text of all embeds", strings.Join(all, ""), 6000))...)
}

// webAddress wants a dot in the host, as Discord does.
var webAddress = regexp.MustCompile(`^https?://[^/.]+\.`)

func (e Embed) check() error {
	problems := []error{
		fits("title", e.Title, 256), fits("description", e.Description, 4096),
		fits("footer", e.Footer.Text, 2048), fits("author", e.Author.Name, 256),
	}
	if e.URL != "" && !webAddress.MatchString(e.URL) {
		problems = append(problems, errors.New("url is not a web address"))
	}
	if len(e.Fields) > 25 {
		problems = append(problems, errors.New("there are more than 25 fields"))
	}
	for _, f := range e.Fields {
		if f.Name == "" || f.Value == "" {
			problems = append(problems, errors.New("a field lacks its name or its value"))
		}
		problems = append(problems, fits("field name", f.Name, 256), fits("field value", f.Value, 1024))
	}
	return errors.Join(problems...)
}

func fits(what, text string, limit int) error {
	if utf8.RuneCountInString(text) > limit {
		return fmt.Errorf("%s must be %d or fewer in length", what, limit)
	}
	return nil
}
