package notify

import (
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// PieceKind says how a chat shows a piece of text.
type PieceKind int

// The kinds. A message has no other markup, whoever wrote its words.
const (
	Words PieceKind = iota
	Code            // without its backticks
	Link            // an address that is its own label
)

// Piece is a run of text of one kind.
type Piece struct {
	Kind PieceKind
	Text string
}

// Code has to start a word, or a chat could read its first backtick as part of a link.
var codeOrLink = regexp.MustCompile("(?:^|\\s)\\(?`([^`\\n]+)`|(https?://[\\w#$%&+,./:;=?@~-]*[\\w/=])")

// unmention keeps text from even looking like a mention or a labelled link.
var unmention = strings.NewReplacer(
	"@everyone", "@\u200beveryone", "@here", "@\u200bhere", "@channel", "@\u200bchannel",
	"<@", "<\u200b@", "<!", "<\u200b!", "](", "]\u200b(",
).Replace

// Pieces cuts a message's text to at most limit characters, and splits it for a chat.
func Pieces(text string, limit int) (pieces []Piece) {
	text = unmention(work.Shorten(work.Printable(text), limit))
	add := func(kind PieceKind, from, to int) {
		if from < to {
			pieces = append(pieces, Piece{kind, text[from:to]})
		}
	}
	at := 0
	for _, match := range codeOrLink.FindAllStringSubmatchIndex(text, -1) {
		if code := match[2:4]; code[0] >= 0 {
			add(Words, at, code[0]-1)
			add(Code, code[0], code[1])
		} else {
			add(Words, at, match[0])
			add(Link, match[0], match[1])
		}
		at = match[1]
	}
	add(Words, at, len(text))
	return pieces
}
