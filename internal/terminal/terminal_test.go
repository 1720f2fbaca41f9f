package terminal

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func coded(text string) string {
	var lines []string
	for _, line := range Read(text) {
		lines = append(lines, line.Coded())
	}
	return strings.Join(lines, "\n")
}

var printed = map[string]string{
	"\x1b[1;31mred\nstill\x1b[22m thin\x1b[m.":      "\x1b[0;1;31mred\x1b[0m\n\x1b[0;1;31mstill\x1b[0;31m thin\x1b[0m.",
	"\x1b[38;5;196ma\x1b[38;2;0;255;0;44mb":         "\x1b[0;91ma\x1b[0;92;44mb\x1b[0m",
	"10%\r100%\r\nnext":                             "100%\nnext",
	"wait\r\x1b[Kdone\x1b[K\n":                      "done\n",
	"a: 1%\nb: 1%\n\x1b[2Aa: done\n\x1b[1Bend":      "a: done\nb: 1%\nend",
	"kept\none\ntwo\n\x1b[2F\x1b[Jthree\n":          "kept\nthree\n",
	"kept\n\x1b[2J\x1b[Hmore":                       "kept\nmore",
	"spin |\b/\b-\bok":                              "spin ok",
	"\x1b[?25l\x1b]0;title\a\x1b(Btext\x00\xff\x1b": "text?",
	"\x1b[999Aup":                                   "up",
}

func TestWhatATerminalLeaves(t *testing.T) {
	for text, want := range printed {
		if got := coded(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range printed {
		f.Add(text)
	}
	f.Add("\x1b[" + strings.Repeat("1;", 100) + "m\x1bP\x1b\x1b[38;5m")
	f.Fuzz(func(t *testing.T, text string) {
		plain := Plain(text)
		if !utf8.ValidString(plain) || strings.ContainsAny(plain, "\x1b\r\x00") || Plain(coded(text)) != plain {
			t.Errorf("%q left %q", text, plain)
		}
	})
}
