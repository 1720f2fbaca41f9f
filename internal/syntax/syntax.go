// Package syntax tells the parts of source code apart, so that they can be coloured.
package syntax

import (
	"crypto/sha256"
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	lru "github.com/hashicorp/golang-lru/v2"
)

// Code that is too large or too slow to read gets no colours, so that it does not hold a page up.
const (
	maxBytes    = 64 << 10
	maxDuration = time.Second
)

// Span is a piece of a line.
type Span struct {
	Text string
	Role string // keyword, string, comment, constant, function or tag; empty for the rest
}

// Highlighter remembers its recent work, since a live page asks again and again.
type Highlighter struct {
	lexers *lru.Cache[string, chroma.Lexer]
	recent *lru.Cache[[sha256.Size]byte, [][]Span]
}

// New returns a Highlighter.
func New() *Highlighter {
	// Only a size below one is an error.
	known, _ := lru.New[string, chroma.Lexer](512)
	recent, _ := lru.New[[sha256.Size]byte, [][]Span](256)
	return &Highlighter{lexers: known, recent: recent}
}

// Lines returns the spans of each line of code, which together are that line. The
// language is a file's path, or a name such as a code fence has. The result must not be changed.
func (h *Highlighter) Lines(language, code string) [][]Span {
	if language == "" || len(code) > maxBytes {
		return plain(code)
	}
	key := sha256.Sum256([]byte(language + "\x00" + code))
	lines, ok := h.recent.Get(key)
	if !ok {
		lines = tokenise(h.lexer(path.Base(language)), code)
		h.recent.Add(key, lines)
	}
	return lines
}

func (h *Highlighter) lexer(name string) chroma.Lexer {
	lexer, ok := h.lexers.Get(name)
	if !ok {
		lexer = lexers.Get(name)
		h.lexers.Add(strings.Clone(name), lexer)
	}
	return lexer
}

func plain(code string) (lines [][]Span) {
	for line := range strings.SplitSeq(code, "\n") {
		lines = append(lines, []Span{{Text: line}})
	}
	return lines
}

func tokenise(lexer chroma.Lexer, code string) (lines [][]Span) {
	// Chroma reports a fault of a lexer by panicking in the iterator.
	defer func() {
		if recover() != nil {
			lines = plain(code)
		}
	}()
	if lexer == nil {
		return plain(code)
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, code+"\n")
	if err != nil {
		return plain(code)
	}
	// The text is always the code's own: a lexer only says where roles change.
	lines, rest, began := [][]Span{nil}, code, time.Now()
	for rest != "" {
		token, size := next(), len(rest)
		role := ""
		if token != chroma.EOF && strings.HasPrefix(rest, strings.TrimSuffix(token.Value, "\n")) && time.Since(began) < maxDuration {
			size, role = min(size, len(token.Value)), roleOf(token.Type)
		}
		lines, rest = extend(lines, rest[:size], role), rest[size:]
	}
	return lines
}

func extend(lines [][]Span, text, role string) [][]Span {
	for i, piece := range strings.Split(text, "\n") {
		if i > 0 {
			lines = append(lines, nil)
		}
		line := &lines[len(lines)-1]
		if last := len(*line) - 1; last >= 0 && (*line)[last].Role == role {
			(*line)[last].Text += piece
		} else if piece != "" {
			*line = append(*line, Span{Text: piece, Role: role})
		}
	}
	return lines
}

func roleOf(kind chroma.TokenType) string {
	switch {
	case kind == chroma.KeywordConstant, kind == chroma.NameConstant, kind == chroma.NameBuiltin, kind == chroma.NameAttribute,
		kind == chroma.GenericHeading, kind == chroma.GenericSubheading, kind.InSubCategory(chroma.LiteralNumber):
		return "constant"
	case kind.InCategory(chroma.Keyword), kind == chroma.OperatorWord, kind == chroma.CommentPreproc, kind == chroma.GenericDeleted:
		return "keyword"
	case kind.InCategory(chroma.Literal):
		return "string"
	case kind.InCategory(chroma.Comment):
		return "comment"
	case kind == chroma.NameFunction, kind == chroma.NameClass, kind == chroma.NameDecorator:
		return "function"
	case kind == chroma.NameTag, kind == chroma.GenericInserted:
		return "tag"
	}
	return ""
}
