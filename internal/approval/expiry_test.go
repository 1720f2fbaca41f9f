package approval_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

const day = 24 * time.Hour

// desk has requests that nobody decides. No flow runs, so only the test writes news.
type desk struct {
	*flowtest.Instance
	t         *testing.T
	approvals *approval.Approvals
	news      strings.Builder
}

func newDesk(t *testing.T, ttl time.Duration) *desk {
	t.Helper()
	d := &desk{Instance: flowtest.New(t), t: t}
	d.Config.Approval.TTL = config.Duration(ttl)
	notifier := notify.New(d.DB, d.Engine, d.Current, slog.New(slog.NewTextHandler(&d.news, nil)))
	items := item.New(d.DB, d.Engine, notifier, pause.New(d.DB, d.Engine, notifier), d.Current)
	items.Register(item.Stage{Name: "stage", Statuses: work.Statuses(), Lane: flow.Control})
	d.approvals = &approval.Approvals{DB: d.DB, Items: items}
	d.Exec("INSERT INTO repositories (id, name, listed_by) VALUES (1, 'acme/app', 'acme')")
	return d
}

func (d *desk) ask(number int) {
	d.Tx(func(ctx context.Context, tx *db.Tx) error {
		it, _, err := d.approvals.Items.Create(ctx, tx, item.Trigger{Kind: work.Issue, RepoID: 1, Number: number})
		d.Check(err)
		return d.approvals.Items.Ask(ctx, tx, it, work.Request{Kind: work.RequirementsRequest, Key: "draft", Payload: []byte("{}")})
	})
	d.Exec("UPDATE work_items SET status = 'awaiting_approval'")
}

func (d *desk) pass(interval string) {
	d.Exec(strings.ReplaceAll(
		"UPDATE approval_requests SET created_at = created_at - $, expires_at = expires_at - $, reminded_of = reminded_of - $",
		"$", "interval '"+interval+"'"))
}

func (d *desk) sweep(wantReminders int) {
	d.t.Helper()
	d.Check(d.approvals.Sweep(d.t.Context()))
	if got := strings.Count(d.news.String(), "event=reminder"); got != wantReminders {
		d.t.Fatalf("got %d reminders, want %d:\n%s", got, wantReminders, &d.news)
	}
}

func (d *desk) expireAndRetry(wantReminders int) {
	d.t.Helper()
	d.pass("8 days")
	d.sweep(wantReminders)
	_, err := d.approvals.Items.RetryByHand(d.t.Context(), 1, "", "maintainer")
	d.Check(err)
	d.Expect(1, "approval_requests WHERE status = 'pending' AND expires_at > now()")
}

func TestEachDeadlineHasOneReminder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, 7*day)
	d.ask(1)
	for earlier := range 2 {
		d.pass("5 days")
		d.sweep(earlier)
		d.pass("25 hours")
		d.sweep(earlier + 1)
		d.sweep(earlier + 1)
		d.expireAndRetry(earlier + 1)
	}
}

func TestADayToDecideHasNoReminder(t *testing.T) {
	t.Parallel()
	d := newDesk(t, day)
	d.ask(1)
	d.sweep(0)
	d.expireAndRetry(0)
	d.sweep(0)
}

func TestADeadlineThatMovesDuringASweepHasNoReminder(t *testing.T) {
	t.Parallel()
	for name, deadline := range map[string]string{"it passes": "now()", "a retry renews it": "now() + interval '7 days'"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, 7*day)
			d.ask(1)
			d.pass("12 hours")
			d.ask(2)
			d.pass("160 hours")
			// Expiring the first request moves the deadline of the second.
			d.Exec(`CREATE FUNCTION move_deadline() RETURNS trigger LANGUAGE plpgsql AS
				$$ BEGIN UPDATE approval_requests SET expires_at = ` + deadline + ` WHERE id = 2; RETURN NULL; END $$;
				CREATE TRIGGER move_deadline AFTER UPDATE ON approval_requests FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION move_deadline()`)
			d.sweep(0)
			d.Expect(1, "approval_requests WHERE status = 'expired'")
		})
	}
}
