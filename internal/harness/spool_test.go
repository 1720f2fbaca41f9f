package harness

import (
	"strings"
	"testing"
)

func TestFullSpoolSaysSoAndStillCarriesUsage(t *testing.T) {
	const entrySize = 8 << 10
	var size int
	var last Entry
	var usage Usage
	s, err := startSpool(t.Context(), t.TempDir(), func(event Event) {
		switch e := event.(type) {
		case Entry:
			size, last = size+len(e.Text), e
		case Usage:
			usage = e
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for range maxTranscript/entrySize + 100 {
		s.Add(Entry{Kind: EntryText, Text: strings.Repeat("x", entrySize)})
	}
	s.Add(Usage{EstimatedUSD: 3})
	s.Finish()
	if size > maxTranscript || size < maxTranscript*9/10 || last.Kind != EntryNote || usage.EstimatedUSD != 3 {
		t.Errorf("delivered %d bytes, ending with a %s, and %+v", size, last.Kind, usage)
	}
}
