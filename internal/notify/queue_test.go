package notify_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/notify/discord"
	"github.com/atelier-works/factory/internal/notify/events"
	"github.com/atelier-works/factory/internal/notify/slack"
	"github.com/atelier-works/factory/internal/secret"
	simdiscord "github.com/atelier-works/factory/internal/sim/discord"
	simevents "github.com/atelier-works/factory/internal/sim/events"
	simslack "github.com/atelier-works/factory/internal/sim/slack"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAStopWaitsForDiscordsAnswer(t *testing.T) {
	t.Parallel()
	arrived, stopping := make(chan struct{}), make(chan struct{})
	webhook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-stopping
		_, _ = w.Write([]byte(`{"id": "1"}`))
	}))
	defer webhook.Close()
	i := flowtest.New(t)
	channel, err := discord.New(secret.New(webhook.URL + "/api/webhooks/1/token"))
	i.Check(err)
	notifier := notify.New(i.DB, i.Engine, i.Current, i.Log, channel)
	notifier.AddActions = func(run context.Context, message notify.Message) (notify.Message, error) {
		context.AfterFunc(run, func() { close(stopping) })
		return message, nil
	}
	stop := i.Begin()
	i.Tx(func(ctx context.Context, tx *db.Tx) error {
		return notifier.Send(ctx, tx, notify.Message{Event: notify.Raised, Title: "News"})
	})
	select {
	case <-arrived:
	case <-time.After(time.Minute):
		t.Fatal("nothing was sent")
	}
	stop()
	i.Expect(0, "outbox")
}

// audience is one simulator of each destination.
type audience struct {
	discord  *simdiscord.Server
	slack    *simslack.Server
	receiver *simevents.Server
	all      []notify.Destination
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newAudience(t *testing.T) audience {
	t.Helper()
	a := audience{discord: must(simdiscord.Start()), slack: simslack.Start(), receiver: simevents.Start()}
	t.Cleanup(func() { _ = a.discord.Close(); a.slack.Close(); a.receiver.Close() })
	a.all = []notify.Destination{
		must(discord.New(secret.New(a.discord.URL))), must(slack.New(secret.New(a.slack.URL))),
		must(events.New(secret.New(a.receiver.URL), secret.New(a.receiver.Secret), work.Clock{})),
	}
	return a
}

type newsroom struct {
	*flowtest.Instance
	audience
	notifier *notify.Notifier
}

func newNewsroom(t *testing.T) newsroom {
	t.Helper()
	n := newsroom{audience: newAudience(t), Instance: flowtest.New(t)}
	n.notifier = notify.New(n.DB, n.Engine, n.Current, n.Log, n.all...)
	return n
}

func (n newsroom) send(event notify.Event, title string) {
	n.Tx(func(ctx context.Context, tx *db.Tx) error {
		return n.notifier.Send(ctx, tx, notify.Message{Event: event, Title: title, Ping: "Maintainer"})
	})
}

// await does the daemon's chore until so many rows are left.
func (n newsroom) await(t *testing.T, want int, rows string) {
	t.Helper()
	testkit.Eventually(t, rows, func() bool {
		n.Check(n.notifier.ResumeDelivery(t.Context()))
		return n.Count(rows) == want
	})
}

func standing(code string) string {
	return "notices WHERE cleared_at IS NULL AND code = '" + code + "'"
}

func TestADestinationThatIsDownDelaysNoOtherAndLosesNothing(t *testing.T) {
	t.Parallel()
	n := newNewsroom(t)
	n.Config.Slack.Mute, n.Config.Slack.Users = []string{"Claimed", "notice", "notice_cleared"}, map[string]string{"maintainer": "U012AB3CDE"}
	n.slack.Refuse(simslack.Broken)
	n.Begin()
	n.send(notify.Waiting, "first")
	n.send(notify.Claimed, "muted")
	n.send(notify.Ready, "second")

	n.await(t, 1, standing("slack_down"))
	n.await(t, 0, "outbox WHERE destination <> 'slack'")
	if got := n.discord.Messages(); len(got) != 4 || len(n.receiver.Events()) != 4 || !strings.Contains(got[3].Text(), "Slack is not taking") {
		t.Fatalf("Discord has %v, and the receiver %v", got, n.receiver.Events())
	}

	n.slack.Refuse("")
	n.Exec("UPDATE flow_runs SET wake_at = now() WHERE wake_at IS NOT NULL")
	n.await(t, 0, "outbox")
	n.Expect(0, standing("slack_down"))
	got := n.slack.Messages()
	if len(got) != 2 || !strings.Contains(got[0].Text(), "first") || !slices.Equal(got[1].Pings(), []string{"U012AB3CDE"}) {
		t.Errorf("Slack has %+v", got)
	}
}

func TestARejectedMessageStepsAsideAndIsTriedAgainUnderItsID(t *testing.T) {
	t.Parallel()
	n := newNewsroom(t)
	rejecting := func(event simevents.Event) int { return map[string]int{"claimed": http.StatusBadRequest}[event.Type] }
	n.receiver.Refuse(rejecting)
	n.Begin()
	n.send(notify.Claimed, "rejected")
	n.send(notify.Ready, "taken")
	n.await(t, 0, "outbox WHERE retry_at IS NULL")
	n.Expect(1, "outbox")
	n.Expect(1, standing("events_rejects"))

	n.receiver.Refuse(nil)
	n.Check(n.notifier.Restarted(t.Context()))
	n.await(t, 0, "outbox")
	n.Expect(0, standing("events_rejects"))
	if got := n.receiver.Events(); len(got) != 3 || got[2].Type != "claimed" || got[2].ID != n.receiver.Tries()[0] {
		t.Errorf("the receiver has %+v after the tries %v", got, n.receiver.Tries())
	}

	n.receiver.Refuse(rejecting)
	n.send(notify.Claimed, "rejected for good")
	n.await(t, 1, standing("events_rejects"))
	n.Exec("UPDATE outbox SET created_at = now() - interval '4 days', retry_at = now() WHERE retry_at IS NOT NULL")
	n.await(t, 0, "outbox")
}

func TestAnAddressThatIsGoneIsReportedAndLeftAlone(t *testing.T) {
	t.Parallel()
	n := newNewsroom(t)
	n.discord.Delete()
	n.slack.Refuse(simslack.Archived)
	n.receiver.Refuse(func(simevents.Event) int { return http.StatusGone })
	n.send(notify.Claimed, "first")
	n.send(notify.Claimed, "second")
	n.Begin()
	n.await(t, 0, "outbox")
	n.Expect(1, standing("discord_refused"))
	n.Expect(1, standing("slack_refused")+" AND message LIKE '%channel_is_archived%'")
	n.Expect(1, standing("events_refused"))
	if tries := []int{n.discord.Requests(), n.slack.Requests(), len(n.receiver.Tries())}; !slices.Equal(tries, []int{1, 1, 1}) {
		t.Errorf("the tries: %v", tries)
	}
}

func TestWhatTheFirstReleaseQueuedGoesToDiscord(t *testing.T) {
	t.Parallel()
	n := newNewsroom(t)
	n.Exec(`INSERT INTO outbox (message) VALUES
		('{"event":"pr_open","tone":1,"title":"Old news","text":"","next":"","url":"","ping":"","item_id":7,"approval_id":0}')`)
	n.Begin()
	n.await(t, 0, "outbox")
	if got := n.discord.Messages(); len(got) != 1 || got[0].Text() != "Old news" || n.slack.Requests() != 0 {
		t.Errorf("Discord has %v, and Slack had %d requests", got, n.slack.Requests())
	}
}

func TestAnUnqueuedMessageReachesEveryDestination(t *testing.T) {
	t.Parallel()
	n := newNewsroom(t)
	n.notifier.SendUnqueued(t.Context(), notify.Message{Event: notify.Raised, Title: "No database"})
	if got := []int{len(n.discord.Messages()), len(n.slack.Messages()), len(n.receiver.Events())}; !slices.Equal(got, []int{1, 1, 1}) {
		t.Errorf("the messages: %v", got)
	}
}
