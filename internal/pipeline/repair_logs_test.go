package pipeline

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/testrun"
)

func TestTrimJobLog(t *testing.T) {
	const stamp = "2026-01-02T03:04:05.6789012Z "
	for log, want := range map[string]string{
		"":                      "",
		"no error\nis marked\n": "no error\nis marked",
		"\ufeff" + stamp + "\x1b[1;31mFAIL\x1b[0m\r\n" + stamp + "##[error]one\n" + stamp + "##[error]two\n" + stamp + "Cleaning up\n": "FAIL\n##[error]one\n##[error]two",
	} {
		if got := trimJobLog(testrun.PlainJobLog(log)); got != want {
			t.Errorf("trimJobLog(%q) = %q, want %q", log, got, want)
		}
	}

	got := trimJobLog(strings.Repeat("downloading\n", 100000) + "the cause\n" + strings.Repeat("語", 100000) + "\n##[error]exit 1")
	if len(got) > jobLogBytes+100 || !strings.HasPrefix(got, "[earlier lines left out]") || !strings.Contains(got, "the cause") {
		t.Errorf("a long log became %d bytes: %.100q", len(got), got)
	}
}
