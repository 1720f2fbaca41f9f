package item_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/work"
)

// A short, fixed sample. The flags -rapid.seed and -rapid.checks choose another.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "15"), flag.Set("rapid.steps", "40")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

const verdictGiven flow.Topic = "verdict"

// machine has one stage for every status, which waits until the test says how it ends.
type machine struct {
	*flowtest.Instance
	ctx      context.Context
	items    *item.Items
	verdicts sync.Map // a work.Outcome by item id

	repoID   int64
	expected []*expectation // oldest first
}

// expectation is the model of one item.
type expectation struct {
	id             int64
	kind           work.Kind
	status, resume work.Status
	asking         bool // a person has to decide
}

func (e *expectation) working() bool { return e.status.Active() && !e.asking }

func (e *expectation) move(to work.Status) {
	e.status, e.resume, e.asking = to, e.status, to == work.AwaitingApproval
	if to == work.Approved {
		e.status = work.Implementing
	}
}

func TestRandomEventsKeepToTheTransitionTable(t *testing.T) {
	t.Parallel()
	m := &machine{Instance: flowtest.New(t), ctx: t.Context()}
	notifier := notify.New(m.DB, m.Engine, m.Current, m.Log)
	m.items = item.New(m.DB, m.Engine, notifier, pause.New(m.DB, m.Engine, notifier), m.Current)
	m.items.Register(item.Stage{Name: "stage", Statuses: work.Statuses(), Lane: flow.Control, Run: m.stage})
	m.Begin()

	rapid.Check(t, func(t *rapid.T) {
		m.Exec("DELETE FROM work_items")
		m.repoID, m.expected = m.repoID+1, nil
		m.Exec(fmt.Sprintf("INSERT INTO repositories (id, name, listed_by) VALUES (%d, 'acme/app', 'acme')", m.repoID))
		t.Repeat(map[string]func(*rapid.T){
			"label": m.label, "advance": m.advance, "end anyhow": m.endAnyhow, "decide": m.decide, "expire": m.expire,
			"cancel": m.cancel, "retry": m.retry, "strand": m.strand, "": m.compare,
		})
	})
}

func (m *machine) stage(_ *flow.Run, it work.Item) (work.Outcome, error) {
	if verdict, given := m.verdicts.LoadAndDelete(it.ID); given {
		return verdict.(work.Outcome), nil
	}
	return work.Outcome{}, &flow.Wait{Topic: verdictGiven, For: time.Hour}
}

func (m *machine) pick(t *rapid.T, fits func(*expectation) bool) *expectation {
	var fitting []*expectation
	for _, e := range m.expected {
		if fits(e) {
			fitting = append(fitting, e)
		}
	}
	if len(fitting) == 0 {
		t.Skip("the event does not apply") // rapid draws another
	}
	return fitting[rapid.IntRange(0, len(fitting)-1).Draw(t, "item")]
}

// newest is the last item of a kind. They are all on one number.
func (m *machine) newest(kind work.Kind) (newest *expectation) {
	for _, e := range m.expected {
		if e.kind == kind {
			newest = e
		}
	}
	return newest
}

func (m *machine) label(t *rapid.T) {
	kind := rapid.SampledFrom(work.Kinds()).Draw(t, "kind")
	last := m.newest(kind)
	m.Tx(func(ctx context.Context, tx *db.Tx) error {
		it, created, err := m.items.Create(ctx, tx, item.Trigger{Kind: kind, RepoID: m.repoID, Number: 1})
		if want := last == nil || !last.status.Active(); err == nil && created != want {
			t.Errorf("created is %v after %+v", created, last)
		}
		if created {
			m.expected = append(m.expected, &expectation{id: it.ID, kind: kind, status: kind.First()})
		}
		return err
	})
}

func (m *machine) advance(t *rapid.T) {
	e := m.pick(t, (*expectation).working)
	var onward []work.Status
	for _, to := range work.Statuses() {
		if e.kind.CanMove(e.status, to) && !to.Stopped() && to != work.Cancelled {
			onward = append(onward, to)
		}
	}
	m.endStage(e, rapid.SampledFrom(onward).Draw(t, "to"))
}

// endAnyhow may ask for a move that the table forbids, which has to fail the item.
func (m *machine) endAnyhow(t *rapid.T) {
	e := m.pick(t, (*expectation).working)
	m.endStage(e, rapid.SampledFrom(work.Statuses()).Filter(func(s work.Status) bool {
		return s != work.Expired && (s != e.status || !e.kind.CanStay(s))
	}).Draw(t, "to"))
}

func (m *machine) endStage(e *expectation, to work.Status) {
	events := fmt.Sprintf("work_item_events WHERE item_id = %d AND to_status <> '' AND from_status <> 'approved'", e.id)
	before := m.Count(events)
	out := work.Outcome{To: to, Reason: work.Reason{Code: "because", Message: "Because.", Next: "Retry."}}
	if to == work.Approved { // with a reason, that would be its end
		out.Reason = work.Reason{}
	}
	if to == work.AwaitingApproval {
		out = work.Ask(work.Request{Kind: work.ChangeRequest, Key: fmt.Sprint(before), Payload: []byte("{}")}, "")
	}
	m.verdicts.Store(e.id, out)
	m.Tx(func(ctx context.Context, tx *db.Tx) error { return m.Wake(ctx, tx, verdictGiven) })
	m.Await(before+1, events)
	if !e.kind.CanMove(e.status, to) {
		to = work.Failed
	}
	e.move(to)
}

func (m *machine) settleRequest(e *expectation, status string, then func(context.Context, *db.Tx, work.Item) error) {
	m.Tx(func(ctx context.Context, tx *db.Tx) error {
		it, err := item.Lock(ctx, tx, e.id)
		if err != nil {
			return err
		}
		_, err = tx.Raw.Exec(ctx, "UPDATE approval_requests SET status = $1 WHERE item_id = $2 AND status = 'pending'", status, e.id)
		return errors.Join(err, then(ctx, tx, it))
	})
}

func (m *machine) decide(t *rapid.T) {
	e := m.pick(t, func(e *expectation) bool { return e.asking })
	m.settleRequest(e, "approved", m.items.Continue)
	e.asking = false
}

func (m *machine) expire(t *rapid.T) {
	e := m.pick(t, func(e *expectation) bool { return e.asking })
	m.settleRequest(e, "expired", func(ctx context.Context, tx *db.Tx, it work.Item) error {
		_, err := m.items.Move(ctx, tx, it, work.Outcome{To: work.Expired, Reason: work.Reason{Code: "late", Message: "Late.", Next: "Retry."}})
		return err
	})
	e.move(work.Expired)
}

func expectRefusal(t *rapid.T, err error, want bool) {
	if _, refused := errors.AsType[*work.Refusal](err); refused != want || !refused && err != nil {
		t.Fatalf("got %v, where a refusal is %v", err, want)
	}
}

func (m *machine) cancel(t *rapid.T) {
	e := m.pick(t, func(*expectation) bool { return true })
	_, err := m.items.CancelByHand(m.ctx, e.id, "maintainer")
	if expectRefusal(t, err, !e.status.Active()); err == nil {
		e.move(work.Cancelled)
	}
}

func (m *machine) retry(t *rapid.T) {
	e := m.pick(t, func(e *expectation) bool { return e.status != work.Cancelled })
	_, err := m.items.RetryByHand(m.ctx, e.id, "", "maintainer")
	if expectRefusal(t, err, !e.status.Stopped() || m.newest(e.kind) != e); err == nil {
		expired := e.status == work.Expired
		e.move(e.resume)
		e.asking = expired
	}
}

func (m *machine) strand(t *rapid.T) {
	e := m.pick(t, (*expectation).working)
	m.Tx(func(ctx context.Context, tx *db.Tx) error { return m.Cancel(ctx, tx, fmt.Sprint("item-", e.id)) })
	m.Check(m.items.Reconcile(m.ctx))
}

// compare holds the database against the model, once every worker has come to rest.
func (m *machine) compare(t *rapid.T) {
	m.Await(0, "flow_runs WHERE job_id IS NOT NULL")
	for _, e := range m.expected {
		it, err := m.DB.Item(m.ctx, e.id)
		if err != nil || it.Status != e.status {
			t.Fatalf("item %d is %s (%v), want %+v", e.id, it.Status, err, e)
		}
		for rows, want := range map[string]bool{
			"work_items WHERE active AND id":                         e.status.Active(),
			"flow_runs WHERE state = 'open' AND item_id":             e.working(),
			"approval_requests WHERE status = 'pending' AND item_id": e.asking,
		} {
			if n := m.Count(fmt.Sprint(rows, " = ", e.id)); n > 1 || n == 1 != want {
				t.Fatalf("%d of %s for %+v", n, rows, e)
			}
		}
	}
	const brokenTimelines = `(
		SELECT e.from_status, e.to_status, w.status, lag(e.to_status, 1, '') OVER timeline AS before, lead(e.id) OVER timeline AS next
		FROM work_item_events e JOIN work_items w ON w.id = e.item_id WHERE e.to_status <> ''
		WINDOW timeline AS (PARTITION BY e.item_id ORDER BY e.id)
	) moves WHERE from_status <> before OR next IS NULL AND to_status <> status`
	if m.Count(brokenTimelines) > 0 {
		t.Fatal("a timeline does not lead, move by move, to its item's status")
	}
}
