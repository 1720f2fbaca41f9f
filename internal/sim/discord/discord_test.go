package discord_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/sim/discord"
)

func start(t *testing.T) *discord.Server {
	t.Helper()
	s, err := discord.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func send(t *testing.T, url string, m discord.Message) (status int, body string) {
	t.Helper()
	payload, _ := json.Marshal(m)
	resp, err := http.Post(url, "application/json", bytes.NewReader(payload))
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(reply)
}

func TestLimitsAreExactAndCountCharacters(t *testing.T) {
	text := func(n int) string { return strings.Repeat("語", n) }
	embeds := func(e ...discord.Embed) discord.Message { return discord.Message{Embeds: e} }
	fields := func(f ...discord.Field) discord.Message { return embeds(discord.Embed{Fields: f}) }
	limits := map[int]func(n int) discord.Message{
		10: func(n int) discord.Message { return embeds(slices.Repeat([]discord.Embed{{Title: "a"}}, n)...) },
		25: func(n int) discord.Message {
			return fields(slices.Repeat([]discord.Field{{Name: "a", Value: "b"}}, n)...)
		},
		256:  func(n int) discord.Message { return embeds(discord.Embed{Title: text(n)}) },
		1024: func(n int) discord.Message { return fields(discord.Field{Name: "a", Value: text(n)}) },
		2000: func(n int) discord.Message { return discord.Message{Content: text(n)} },
		4096: func(n int) discord.Message { return embeds(discord.Embed{Description: text(n)}) },
		6000: func(n int) discord.Message {
			return embeds(discord.Embed{Description: text(3000)}, discord.Embed{Description: text(n - 3000)})
		},
	}
	s := start(t)
	for limit, message := range limits {
		at, _ := send(t, s.URL, message(limit))
		over, _ := send(t, s.URL, message(limit+1))
		if at != http.StatusNoContent || over != http.StatusBadRequest {
			t.Errorf("limit %d: %d at it and %d over it, want 204 and 400", limit, at, over)
		}
	}
	if got := len(s.Messages()); got != len(limits) {
		t.Errorf("kept %d messages, want %d", got, len(limits))
	}
}

func TestFaultsComeInOrderAndKeepNothing(t *testing.T) {
	s := start(t)
	s.FailNext(discord.Fault{Status: 429, RetryAfter: 1500 * time.Millisecond}, discord.Fault{Status: 500})
	expect := func(wantStatus int, wantBody string) {
		t.Helper()
		m := discord.Message{Content: "hello", AllowedMentions: &discord.AllowedMentions{}}
		if status, body := send(t, s.URL+"?wait=true", m); status != wantStatus || !strings.Contains(body, wantBody) {
			t.Errorf("got %d %s, want %d with %s", status, body, wantStatus, wantBody)
		}
	}
	expect(429, `"retry_after":1.5`)
	expect(500, "Internal Server Error")
	expect(200, `"id":"1"`)
	s.Delete()
	expect(404, "10015")

	got := s.Messages()
	if len(got) != 1 || got[0].Text() != "hello" || got[0].AllowedMentions == nil || s.Requests() != 4 {
		t.Errorf("kept %+v of %d requests, want one message of 4", got, s.Requests())
	}
}
