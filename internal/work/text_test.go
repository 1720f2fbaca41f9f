package work_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestText(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{work.Shorten("日本語です", 5), "日本語です"},
		{work.Shorten("日本語です", 4), "日本語…"},
		{work.Sentence("échec"), "Échec."},
		{work.Sentence("できない。"), "できない。"},
		{work.Sentence(" "), ""},
		{work.Printable("a\x1b[2J\u009b\u202e\r\n\t👩\u200d👧"), "a\uFFFD[2J\uFFFD\uFFFD\n\t👩\u200d👧"},
		{work.Snapshot{Title: " T ", Body: "a\r\nb\r\n\r\n"}.Text(), work.Snapshot{Title: "T", Body: "a\nb"}.Text()},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
