package notify_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/secret"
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
	notifier, err := notify.New(i.DB, i.Engine, i.Current, secret.New(webhook.URL+"/api/webhooks/1/token"), i.Log)
	i.Check(err)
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
