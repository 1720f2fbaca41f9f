// Package flow runs durable flows on River.
//
// A flow is an ordinary function that may be run again from the top at any
// moment, on any instance. Whatever it does to the world, and whatever it reads
// that steers it, is a named Step, whose result is stored once and replayed.
//
// Three invariants hold for every open run:
//
//   - It has either a River job or a time to wake. While it waits, it is only a row.
//   - Every database write that it makes is fenced by that job's id, so a worker
//     that has been replaced changes nothing.
//   - Its end commits together with its Ending.
//
// All times that instances share come from the database's clock.
package flow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Lane is a pool of workers. Busy agents never delay the other two.
type Lane string

// The lanes.
const (
	Agent    Lane = "agent"
	Control  Lane = "control"
	Periodic Lane = "periodic"
)

// Ending is what commits together with the end of a run. It may be nil.
type Ending func(ctx context.Context, tx *db.Tx) error

// Definition is a flow.
type Definition struct {
	Name     string
	Lane     Lane
	Priority int // 1, the default, goes first in its lane; 4 goes last
	// A Transient flow follows the live config, and its row is deleted when it ends.
	Transient bool
	// Usual, if set, is how long a job may take before it is an Overrun.
	Usual time.Duration

	Run func(r *Run) (Ending, error)
	// Failed, if set, ends a run whose Run returned a failure.
	Failed func(r *Run, failure *Failure) Ending
}

// Instance describes this process to the others.
type Instance struct {
	ID      string // lower-case letters and digits
	Host    string
	Version string
	Sandbox string
	Slots   int // agents that run at once
	Clock   work.Clock
}

func (i Instance) workers(queue string) int {
	if queue == string(Agent) || queue == rankedQueue {
		return 2 * i.Slots // more than the slots, so that fetching and checks overlap with the agent
	}
	return 16
}

// Classifier turns a step's error into a *Wait or a *work.Stop if it knows the
// cause, and otherwise returns it unchanged.
type Classifier func(ctx context.Context, r *Run, err error) error

// Engine starts flows, and works on those of every instance.
type Engine struct {
	db       *db.DB
	log      *slog.Logger
	instance Instance
	configs  *snapshots
	river    *river.Client[pgx.Tx]
	flows    map[string]Definition
	classify Classifier
	onCount  func(instances int)
	onWait   func(ctx context.Context, tx *db.Tx, itemID int64) error

	nudge chan struct{} // asks for due runs to be woken before the next tick

	own    queueState // set by Join; after that only dispatch touches it
	rounds atomic.Int64

	mu         sync.Mutex
	working    map[int64]*worker // by job id
	begun      map[string]bool   // the queues from which a run has begun since the last round
	lastBeat   time.Time
	missedBeat time.Time // when the last heartbeat that failed was sent
	steadyAt   time.Time // since when the heartbeats are unbroken, if they ever broke

	databaseTime, databaseTimeAt time.Time // the last reading of the database's clock, and this host's time at that moment
}

// New returns an engine that can start flows. It works on them only during Serve.
func New(database *db.DB, instance Instance, current func() *config.Config, log *slog.Logger) (*Engine, error) {
	e := &Engine{
		db: database, log: log, instance: instance,
		configs:  &snapshots{db: database, current: current, clock: instance.Clock},
		flows:    map[string]Definition{},
		classify: func(_ context.Context, _ *Run, err error) error { return err },
		onCount:  func(int) {},
		nudge:    make(chan struct{}, 1),
		working:  map[int64]*worker{},
		begun:    map[string]bool{},
	}
	var err error
	if e.river, err = e.newQueue(); err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return e, nil
}

// Register adds a flow. Call it before Serve.
func (e *Engine) Register(def Definition) { e.flows[def.Name] = def }

// Classify sets how errors are read. Call it before Serve.
func (e *Engine) Classify(classify Classifier) { e.classify = classify }

// CountInstances has tell called after each heartbeat, with the number of instances that are alive. Call it before Join.
func (e *Engine) CountInstances(tell func(instances int)) { e.onCount = tell }

// OnWait has tell called in each transaction in which a run of an item starts or stops waiting. Call it before Serve.
func (e *Engine) OnWait(tell func(ctx context.Context, tx *db.Tx, itemID int64) error) {
	e.onWait = tell
}

func (e *Engine) tellOfWait(ctx context.Context, tx *db.Tx, itemID int64) error {
	if e.onWait == nil || itemID == 0 {
		return nil
	}
	return e.onWait(ctx, tx, itemID)
}

// InstanceID identifies this process.
func (e *Engine) InstanceID() string { return e.instance.ID }

// Serve works on flows until ctx ends. It then interrupts them, and leaves them
// ready for the next instance.
func (e *Engine) Serve(ctx context.Context) error {
	// The heartbeat outlasts ctx, since agents take a while to stop.
	lease, release := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	loops.Go(func() { everyTick(lease, e.keepLease) })
	loops.Go(func() { everyTick(lease, e.stopIfLapsed) })
	startErr := e.startQueue(ctx)
	if startErr == nil {
		e.dispatch(ctx)
	}

	stopCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 20*time.Second)
	defer cancel()
	err := e.river.StopAndCancel(stopCtx)
	release()
	loops.Wait()
	if err = errors.Join(err, e.db.DeleteInstance(stopCtx, e.instance.ID)); err != nil {
		e.log.Warn("The last runs were not handed over; the next start will pick them up", "error", err)
	}
	return startErr
}
