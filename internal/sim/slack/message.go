package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Message is what a client sent. Of Slack's blocks, the simulator knows only rich text.
type Message struct {
	Fallback    string    `json:"text"`
	Blocks      []Element `json:"blocks"`
	UnfurlLinks *bool     `json:"unfurl_links"`
}

// Element is a block, a section in it, or a piece of that.
type Element struct {
	Type     string    `json:"type"`
	Elements []Element `json:"elements"`
	Text     string    `json:"text"`
	URL      string    `json:"url"`
	Name     string    `json:"name"`
	UserID   string    `json:"user_id"`
	Range    string    `json:"range"`
	Style    struct {
		Bold bool `json:"bold"`
		Code bool `json:"code"`
	} `json:"style"`
}

// Pieces returns what the sections hold, in order.
func (m Message) Pieces() (pieces []Element) {
	for _, block := range m.Blocks {
		for _, section := range block.Elements {
			pieces = append(pieces, section.Elements...)
		}
	}
	return pieces
}

// Text returns all that the message shows.
func (m Message) Text() string {
	var text strings.Builder
	for _, piece := range m.Pieces() {
		text.WriteString(cmp.Or(piece.Text, piece.URL))
	}
	return text.String()
}

var mention = regexp.MustCompile(`<[@!]([^>|]+)`)

// Pings lists the members and the groups, such as "channel", that the message notifies.
func (m Message) Pings() (pinged []string) {
	for _, match := range mention.FindAllStringSubmatch(m.Fallback, -1) {
		pinged = append(pinged, match[1])
	}
	for _, piece := range m.Pieces() {
		if piece.Type == "user" || piece.Type == "broadcast" {
			pinged = append(pinged, piece.UserID+piece.Range)
		}
	}
	slices.Sort(pinged)
	return slices.Compact(pinged)
}

func (m Message) valid() bool {
	for _, block := range m.Blocks {
		if block.Type != "rich_text" || slices.ContainsFunc(block.Elements, func(e Element) bool { return e.Type != "rich_text_section" }) {
			return false
		}
	}
	return len(m.Blocks) <= 50 && !slices.ContainsFunc(m.Pieces(), func(e Element) bool {
		required := map[string]string{"text": e.Text, "link": e.URL, "emoji": e.Name, "user": e.UserID, "broadcast": e.Range}
		return required[e.Type] == ""
	})
}
