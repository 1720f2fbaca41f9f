package notify_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/notify/events"
	"github.com/atelier-works/factory/internal/notify/slack"
	"github.com/atelier-works/factory/internal/secret"
	simslack "github.com/atelier-works/factory/internal/sim/slack"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func (a audience) deliver(t *testing.T, d notify.Delivery) {
	t.Helper()
	d.ID = "1"
	for _, destination := range a.all {
		if err := destination.Send(t.Context(), d); err != nil {
			t.Fatalf("%s: %v", destination.Service().Name, err)
		}
	}
}

func TestTextCannotPingOrHoldMarkup(t *testing.T) {
	t.Parallel()
	const text = "@everyone <@123> <!channel> **bold** __under__ ||hidden|| [docs](https://example.com/a_b) <https://example.com|docs> & \\\n# big\n> quote ```"
	a := newAudience(t)
	a.deliver(t, notify.Delivery{Message: notify.Message{Event: notify.Failed, Title: text, Text: text, Next: "Run `factory retry 1` " + text}})

	inDiscord := a.discord.Messages()[0]
	embed := inDiscord.Embeds[0]
	const escaped = "@\u200beveryone \\<\u200b@123\\> \\<\u200b!channel\\> \\*\\*bold\\*\\* \\_\\_under\\_\\_ \\|\\|hidden\\|\\| " +
		"\\[docs\\]\u200b(https://example.com/a_b) \\<https://example.com\\|docs\\> & \\\\\n\\# big\n\\> quote \\`\\`\\`"
	if embed.Title != escaped || embed.Description != escaped || embed.Fields[0].Value != "Run `factory retry 1` "+escaped {
		t.Errorf("Discord got %+v", embed)
	}
	if allowed := inDiscord.AllowedMentions; allowed == nil || len(allowed.Parse)+len(allowed.Users) > 0 {
		t.Errorf("Discord may notify %+v", allowed)
	}

	inSlack := a.slack.Messages()[0]
	if shown := strings.ReplaceAll(inSlack.Text(), "\u200b", ""); !strings.HasSuffix(shown, "\n"+text+"\nNext: Run factory retry 1 "+text) {
		t.Errorf("Slack shows %q", shown)
	}
	labelled := slices.ContainsFunc(inSlack.Pieces(), func(e simslack.Element) bool { return e.Type == "link" && e.Text != "" })
	if len(inSlack.Pings()) > 0 || strings.ContainsAny(inSlack.Fallback, "<>") || labelled || inSlack.UnfurlLinks == nil || *inSlack.UnfurlLinks {
		t.Errorf("Slack got %+v", inSlack)
	}
}

func TestLongTextIsCutToFit(t *testing.T) {
	t.Parallel()
	a := newAudience(t)
	for _, unit := range []string{"*", "](", "😀", "`a` ", "語"} {
		long := strings.Repeat(unit, 9000)
		a.deliver(t, notify.Delivery{Message: notify.Message{Event: notify.Failed, Title: long, Text: long, Next: long, URL: "http://intranet/1"}})
	}
}

func TestDiscordGetsNewsInAForumAndWithALinkToAHostWithoutADot(t *testing.T) {
	t.Parallel()
	a := newAudience(t)
	a.discord.MakeForum()
	a.deliver(t, notify.Delivery{Message: notify.Message{Event: notify.Ready, Title: "It is ready", URL: "http://factory:8420/items/1"}})
	if got := a.discord.Messages()[0]; got.ThreadName != "It is ready" || !strings.Contains(got.Text(), "http://factory:8420/items/1") {
		t.Errorf("Discord got %+v", got)
	}
}

func TestAnEventIsAsTheManualShowsIt(t *testing.T) {
	t.Parallel()
	a := newAudience(t)
	a.deliver(t, notify.Delivery{
		At:   time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC),
		Item: work.Item{ID: 12, Kind: work.Issue, Repo: work.Repo{Name: "acme/app"}, Number: 7, URL: "https://github.com/acme/app/issues/7"},
		Message: notify.Message{
			Event: notify.Waiting, Tone: notify.Asks, Title: "acme/app#7 has a draft waiting: Greet the reader", Text: "Say hello on the first page.",
			Next: "Read and decide in the Console: https://factory.example.com/approvals/5", URL: "https://factory.example.com/approvals/5",
			Ping: "octocat", ApprovalID: 5,
		},
	})
	manual := string(must(os.ReadFile(filepath.Join(testkit.Root(), "docs", "news.md"))))
	event := a.receiver.Events()[0]
	sent := `{"type":"` + event.Type + `","timestamp":"` + event.Timestamp.Format(time.RFC3339) + `","data":` + string(event.Data) + "}"
	if blank := regexp.MustCompile(`\s`); !strings.Contains(blank.ReplaceAllString(manual, ""), blank.ReplaceAllString(sent, "")) {
		t.Errorf("docs/news.md does not show %s", sent)
	}
}

func TestASecretThatReceiversCouldNotUseIsRefused(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"", "not base64, though long enough for a key", "whsec_c2hvcnQ="} {
		_, err := events.New(secret.New("https://example.com"), secret.New(key), work.Clock{})
		if err == nil || !strings.Contains(err.Error(), "openssl rand") {
			t.Errorf("%q gave %v", key, err)
		}
	}
	a := newAudience(t)
	wrong := must(events.New(secret.New(a.receiver.URL), secret.New("whsec_"+strings.Repeat("A", 32)), work.Clock{}))
	if err := wrong.Send(t.Context(), notify.Delivery{ID: "1"}); err == nil || !strings.Contains(err.Error(), "bad signature") {
		t.Errorf("another secret gave %v", err)
	}
}

func TestSlacksAnswers(t *testing.T) {
	t.Parallel()
	a := newAudience(t)
	webhook := must(slack.New(secret.New(a.slack.URL)))
	for refusal, want := range map[simslack.Refusal]error{
		"": nil, simslack.Revoked: notify.ErrGone, simslack.Prohibited: notify.ErrGone,
		simslack.RateLimited: notify.ThrottledError{RetryAfter: time.Second},
	} {
		a.slack.Refuse(refusal)
		if err := webhook.Probe(t.Context()); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", refusal, err, want)
		}
	}
	if got := a.slack.Messages(); len(got) > 0 {
		t.Errorf("a probe posted %v", got)
	}
}

func TestARedirectIsNoDelivery(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.Handle("/hook", http.RedirectHandler("/sign-in", http.StatusFound))
	mux.HandleFunc("/sign-in", func(http.ResponseWriter, *http.Request) {})
	server := httptest.NewServer(mux)
	defer server.Close()
	if err := must(slack.New(secret.New(server.URL+"/hook"))).Send(t.Context(), notify.Delivery{}); err == nil {
		t.Error("it counted as delivered")
	}
}
