package slack

import (
	"strings"

	"github.com/atelier-works/factory/internal/notify"
)

// message holds rich text, which Slack shows as it is. Its Markdown has no way to escape a star.
type message struct {
	Text     string  `json:"text"` // for notifications
	Markdown bool    `json:"mrkdwn"`
	Blocks   []block `json:"blocks"`
	// Slack would otherwise fetch each link, signed ones included.
	UnfurlLinks bool `json:"unfurl_links"`
	UnfurlMedia bool `json:"unfurl_media"`
}

type block struct {
	Type     string    `json:"type"`
	Elements []section `json:"elements"`
}

type section struct {
	Type     string    `json:"type"`
	Elements []element `json:"elements"`
}

type element struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	URL    string `json:"url,omitempty"`
	UserID string `json:"user_id,omitempty"`
	Name   string `json:"name,omitempty"` // of an emoji
	Style  style  `json:"style,omitzero"`
}

type style struct {
	Bold bool `json:"bold,omitempty"`
	Code bool `json:"code,omitempty"`
}

var emoji = map[notify.Tone]string{
	notify.Plain: "white_circle", notify.Good: "large_green_circle", notify.Asks: "large_yellow_circle", notify.Bad: "red_circle",
}

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func render(d notify.Delivery) message {
	var title strings.Builder
	for _, piece := range notify.Pieces(d.Title, 200) {
		title.WriteString(piece.Text)
	}
	heading := element{Type: "text", Text: title.String(), Style: style{Bold: true}}
	if d.URL != "" {
		heading.Type, heading.URL = "link", d.URL
	}
	m := message{Text: escape(title.String())}
	all := []element{{Type: "emoji", Name: emoji[d.Tone]}, words(" "), heading}
	if d.PingID != "" {
		m.Text = "<@" + d.PingID + "> " + m.Text
		all = append(all, words(" "), element{Type: "user", UserID: d.PingID})
	}
	if d.Text != "" {
		all = append(all, elements("\n"+d.Text, 1800)...)
	}
	if d.Next != "" {
		all = append(all, element{Type: "text", Text: "\nNext: ", Style: style{Bold: true}})
		all = append(all, elements(d.Next, 900)...)
	}
	m.Blocks = []block{{Type: "rich_text", Elements: []section{{Type: "rich_text_section", Elements: all}}}}
	return m
}

func words(text string) element { return element{Type: "text", Text: text} }

func elements(text string, limit int) (all []element) {
	for _, piece := range notify.Pieces(text, limit) {
		switch piece.Kind {
		case notify.Words:
			all = append(all, words(piece.Text))
		case notify.Code:
			all = append(all, element{Type: "text", Text: piece.Text, Style: style{Code: true}})
		case notify.Link:
			all = append(all, element{Type: "link", URL: piece.Text})
		}
	}
	return all
}
