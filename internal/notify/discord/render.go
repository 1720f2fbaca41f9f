package discord

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/bwmarrin/discordgo"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

var colours = map[notify.Tone]int{notify.Plain: 0x6e7781, notify.Good: 0x1a7f37, notify.Asks: 0xbf8700, notify.Bad: 0xcf222e}

// render leaves room under the limit on all of an embed for a second field.
func render(d notify.Delivery) *discordgo.WebhookParams {
	embed := &discordgo.MessageEmbed{Title: escaped(d.Title, 256), Description: escaped(d.Text, 3600), URL: d.URL, Color: colours[d.Tone]}
	if strings.TrimSpace(d.Next) != "" {
		embed.Fields = []*discordgo.MessageEmbedField{field("Next", d.Next)}
	}
	params := &discordgo.WebhookParams{
		Embeds:          []*discordgo.MessageEmbed{embed},
		AllowedMentions: &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}},
	}
	if d.PingID != "" {
		params.Content, params.AllowedMentions.Users = "<@"+d.PingID+">", []string{d.PingID}
	}
	return params
}

func field(name, text string) *discordgo.MessageEmbedField {
	return &discordgo.MessageEmbedField{Name: name, Value: escaped(text, 1024)}
}

// threadName keeps to half of the limit, which counts some characters twice. Discord shows it as plain text.
func threadName(d notify.Delivery) string {
	return cmp.Or(work.Shorten(work.Line(d.Title), 50), "factory")
}

// markup matches what Discord could take for markup, and two harmless uses that are left as they are.
var markup = regexp.MustCompile("[[:alnum:]]_[[:alnum:]]|#\\d|[\\\\*_~|#<>\\[\\]`]")

// escaped is text that Discord shows as it is, in at most room UTF-16 units.
func escaped(text string, room int) string {
	for limit := room; ; limit = limit * 3 / 4 {
		var out strings.Builder
		for _, piece := range notify.Pieces(text, limit) {
			switch piece.Kind {
			case notify.Words:
				out.WriteString(markup.ReplaceAllStringFunc(piece.Text, escape))
			case notify.Code:
				out.WriteString("`" + piece.Text + "`")
			case notify.Link:
				out.WriteString(piece.Text)
			}
		}
		if len(utf16.Encode([]rune(out.String()))) <= room {
			return out.String()
		}
	}
}

func escape(found string) string {
	if len(found) > 1 {
		return found
	}
	return `\` + found
}
