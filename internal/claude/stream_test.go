package claude

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
)

const (
	testSecret = "made-up-credential"
	resultLine = `{"total_cost_usd":2,"structured_output":{"n":1},"type":"result"}`
)

func testMasker() *secret.Masker {
	var masker secret.Masker
	masker.Add(secret.New(testSecret))
	return &masker
}

// readAll writes output to a stream in pieces of the given size.
func readAll(output []byte, size int) (facts, []harness.Event) {
	var events []harness.Event
	s := newStream(testMasker(), func(e harness.Event) { events = append(events, e) }, func() {})
	s.onMCP = func(string, bool, string) {}
	for piece := range slices.Chunk(output, size) {
		_, _ = s.Write(piece)
	}
	return s.close(), events
}

// unfit names the first event that could not be stored and shown as it is.
func unfit(events []harness.Event) error {
	for _, event := range events {
		e, _ := event.(harness.Entry)
		all := e.Tool + " " + e.Summary + " " + e.Text
		if !utf8.ValidString(all) || strings.ContainsAny(all, "\x00\x1b\r") || strings.Contains(all, testSecret) ||
			len(e.Text) > harness.MaxText || len(e.Summary) > harness.MaxSummary || strings.Contains(e.Summary, "\n") {
			return fmt.Errorf("unfit entry %#v", e)
		}
	}
	return nil
}

// checkProperty runs the same cases every time, unless -rapid.seed picks others.
func checkProperty(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func TestStreamAddsUpWhateverSurroundsIt(t *testing.T) {
	checkProperty(t, func(t *rapid.T) {
		var output bytes.Buffer
		var texts int
		for range rapid.IntRange(0, 8).Draw(t, "responses") {
			words := rapid.String().Draw(t, "text") + testSecret
			text, _ := json.Marshal(strings.Repeat(words, rapid.IntRange(1, 500).Draw(t, "repeats")))
			fmt.Fprintln(&output, `{"type":"stream_event","event":{"type":"message_start"}}`)
			fmt.Fprintf(&output, `{"type":"assistant","message":{"usage":{"output_tokens":1},"content":[{"type":"text","text":%s}]}}`+"\n", text)
			fmt.Fprintf(&output, "%s\n", rapid.SliceOf(rapid.Byte()).Draw(t, "noise"))
			texts++
		}
		output.WriteString(resultLine)

		seen, events := readAll(output.Bytes(), rapid.IntRange(1, 5000).Draw(t, "piece"))
		if seen.responses != texts || seen.result == nil {
			t.Fatalf("saw %+v, want %d responses and a result", seen, texts)
		}
		if err := unfit(events); err != nil {
			t.Fatal(err)
		}
	})
}

func TestSecretIsMaskedBeforeTextIsShortened(t *testing.T) {
	command := strings.Repeat("x", harness.MaxSummary-len("Bash ")-len(testSecret)+2) + testSecret
	_, events := readAll(fmt.Appendf(nil,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":%q}}]}}`, command), 64)
	if summary := events[0].(harness.Entry).Summary; !strings.HasSuffix(summary, secret.Mask) {
		t.Errorf("summary %q", summary)
	}
}

func FuzzStream(f *testing.F) {
	for _, seed := range []string{
		resultLine,
		`{"type":"system","subtype":"init","claude_code_version":"1","model":"m"}`,
		`{"type":"system","subtype":"api_retry","attempt":1,"error_status":500,"error":"server_error"}`,
		`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"a\u0000\nb"}}]}}`,
		`{"type":"user","message":{"content":[{"type":"tool_result","content":[{"type":"text","text":"made-up-\u001b[0mcredential"}]}]}}`,
		`{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":-9223372036854775807}}}`,
		"{\"unclosed\":\"\xff\\",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, output []byte) {
		seen, events := readAll(slices.Concat(output, []byte("\n"+resultLine)), 7)
		if err := unfit(events); err != nil {
			t.Fatal(err)
		}
		result := classify(harness.Request{}, ending{facts: seen, Ending: harness.Ending{Stderr: string(output)}}, testMasker())
		if seen.result == nil || !utf8.ValidString(result.Message) || result.Outcome == harness.Done && !json.Valid(result.Output) {
			t.Fatalf("result %+v", result)
		}
	})
}
