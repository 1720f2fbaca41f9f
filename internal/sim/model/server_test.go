package model

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

// The tests of package claude run every kind of step through the real Claude
// Code. These cover how the server keeps its place.

const (
	prompt   = `{"role":"user","content":"Begin."}`
	exchange = `,{"role":"assistant","content":[]},{"role":"user","content":[{"type":"tool_result","content":"fine"}]}`
)

func ask(t *testing.T, s *Server, session, messages string) string {
	t.Helper()
	body := `{"model":"sonnet","messages":[` + messages + `]}`
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/v1/messages?beta=true", strings.NewReader(body))
	request.Header.Set("X-Claude-Code-Session-Id", session)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, answer)
}

func TestEachConversationKeepsItsOwnPlace(t *testing.T) {
	s := Start(Always(Bash("first").Costs(1), Fail(500).Times(1), Bash("second").Costs(2)))
	defer s.Close()
	for i, request := range []struct{ session, messages, want string }{
		{"a", prompt, "first"},
		{"a", prompt + exchange, "500 "},
		{"b", prompt + exchange, "500 "},
		{"a", prompt + exchange, "second"},
		{"a", prompt + exchange + exchange + "," + prompt, "first"},
		{"b", "not JSON", "400 "},
	} {
		if got := ask(t, s, request.session, request.messages); !strings.Contains(got, request.want) {
			t.Errorf("request %d: got %s, want %q", i, got, request.want)
		}
	}
	all := s.Conversations()
	if len(all) != 2 || !all[0].Resumed || all[1].Results[0].Text != "fine" || len(s.Conversations(Audit)) != 0 || s.USD() != 4 {
		t.Errorf("conversations %+v for $%v", all, s.USD())
	}
}

func TestWaitHoldsARequest(t *testing.T) {
	release := make(chan struct{})
	s := Start(Always(Wait(release), Text("released"), Wait(nil)))
	answers := make(chan string)
	hold := func(messages string) {
		go func() { answers <- ask(t, s, "a", messages) }()
		testkit.Eventually(t, "the request to be held", func() bool { return s.Waiting() == 1 })
	}

	hold(prompt)
	close(release)
	if got := <-answers; !strings.Contains(got, "released") {
		t.Errorf("after the release: %s", got)
	}
	hold(prompt + exchange)
	s.Close()
	if got := <-answers; strings.HasPrefix(got, "200") {
		t.Errorf("after Close: %s", got)
	}
}
