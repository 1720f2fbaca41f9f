package markup

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner  = '\u200C'
	joiner     = '\u200D'
	textStyle  = '\uFE0E'
	emojiStyle = '\uFE0F'
	keycap     = '\u20E3'
	blackFlag  = '\U0001F3F4'
)

// PlainLines returns valid UTF-8 whose lines end in "\n".
func PlainLines(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

// Invisible reports whether r draws nothing. Tabs and line feeds do not count.
func Invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r == 0x7F || r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r)
}

// DropInvisible removes invisible characters, except those that shape an emoji
// or a word.
func DropInvisible(text string) string {
	return replaceInvisible(text, func(rune) string { return "" })
}

// ShowInvisible writes the characters that DropInvisible removes like <U+200B>.
func ShowInvisible(text string) string {
	return replaceInvisible(text, func(r rune) string { return fmt.Sprintf("<%U>", r) })
}

func replaceInvisible(text string, replacement func(rune) string) string {
	var out strings.Builder
	out.Grow(len(text))
	previous := ' ' // the last character that was kept
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		next, _ := utf8.DecodeRuneInString(text[size:])
		if r == blackFlag {
			size += regionTags(text[size:])
		}
		switch {
		case r == utf8.RuneError:
			out.WriteRune(r)
			previous = ' '
		case !Invisible(r) || shapes(previous, r, next):
			out.WriteString(text[:size])
			previous = r
		default:
			out.WriteString(replacement(r))
			previous = ' '
		}
		text = text[size:]
	}
	return out.String()
}

// shapes reports whether an invisible character changes how its neighbours are drawn.
// That is never so next to another one, so a row of them cannot hide a message.
func shapes(previous, r, next rune) bool {
	switch r {
	case '\r':
		return next == '\n'
	case textStyle, emojiStyle:
		return isEmoji(previous) || next == keycap && strings.ContainsRune("0123456789#*", previous)
	case joiner, nonJoiner:
		inEmoji := r == joiner && (isEmoji(previous) || previous == emojiStyle) && isEmoji(next)
		return inEmoji || joins(previous) && (joins(next) || unicode.IsMark(previous))
	}
	return false
}

func isEmoji(r rune) bool {
	return unicode.Is(unicode.So, r) && r != utf8.RuneError ||
		0x1F000 <= r && r <= 0x1FAFF || // includes skin tones, and emoji newer than Go's tables
		strings.ContainsRune("‼⁉ℹ↔⤴⤵◻◼◽◾〰〽", r)
}

// joins reports whether r is of a script that is spelled with joiners: Arabic
// and its neighbours, those of India, Myanmar, Khmer and Mongolian.
func joins(r rune) bool {
	return (0x0600 <= r && r <= 0x0DFF || unicode.In(r, unicode.Arabic, unicode.Myanmar, unicode.Khmer, unicode.Mongolian)) &&
		!Invisible(r)
}

// regionTags returns the length of the tag characters that open text, if they
// make the flag of England, Scotland or Wales. No other flag is spelled so.
func regionTags(text string) int {
	const firstTag = 0xE0000
	for _, region := range []string{"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"} {
		if tags := strings.Map(func(r rune) rune { return firstTag + r }, region); strings.HasPrefix(text, tags) {
			return len(tags)
		}
	}
	return 0
}
