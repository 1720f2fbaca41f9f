package cli

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

func TestTerminalLogIsReadableAndSafe(t *testing.T) {
	var printed strings.Builder
	masker := &secret.Masker{}
	masker.Add(secret.New("made-up-secret"))
	log := slog.New(terminalLog{to: &printed, masker: masker}).With("item", 3)
	log.Debug("Not shown")
	log.Info("A title\nwith \x1b[2J", "event", "claimed", "detail", "One made-up-secret\nTwo", "next", "Look.")

	want := "  A title with \uFFFD[2J  item=3\n          One [secret]\n          Two\n          → Look.\n"
	if got := printed.String()[len("15:04:05"):]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRefsAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"acme/app.js#12":                                       "acme/app.js#12",
		"https://github.com/acme/app/issues/12":                "acme/app#12",
		"https://github.com/acme/app/issues/12#issuecomment-3": "acme/app#12",
		"https://git.example.com/acme/app/pull/12/files?w=1":   "acme/app#12",
		"acme/app": "", "#12": "", "acme/app#twelve": "",
	} {
		got, err := parseRef(text)
		if want == "" && err == nil || want != "" && got.String() != want {
			t.Errorf("%q: got %v and %v, want %q", text, got, err, want)
		}
	}
}
