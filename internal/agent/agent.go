// Package agent is the only caller of the coding agents. A run waits for pauses, takes a
// slot and reserves its money before it starts, and is accounted for however it ends.
package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Agent runs Claude or Codex for the stages.
type Agent struct {
	db           *db.DB
	engine       *flow.Engine
	pauses       *pause.Pauses
	notifier     *notify.Notifier
	disk         *disk.Monitor
	config       func() *config.Config // budgets follow the live config, not a run's snapshot
	drivers      Drivers
	secrets      map[string]secret.Value // by the names that the config gives them
	slots        *slots
	subscription bool // Claude's dollars are estimates, and there is an allowance to spare
}

// New returns an Agent that runs at most claude.concurrency processes at once.
func New(
	database *db.DB, engine *flow.Engine, pauses *pause.Pauses, notifier *notify.Notifier, monitor *disk.Monitor,
	current func() *config.Config, drivers Drivers, secrets map[string]secret.Value, subscription bool,
) *Agent {
	return &Agent{
		db: database, engine: engine, pauses: pauses, notifier: notifier, disk: monitor, config: current, drivers: drivers, secrets: secrets,
		slots: &slots{free: current().Claude.Concurrency}, subscription: subscription,
	}
}

// Task is one question for an agent.
type Task struct {
	Item  work.Item
	Stage string // for the accounts
	// Name is unique within the item. An interrupted conversation on the same task is resumed.
	Name string
	Tuning
	Access   harness.Access
	Priority int // among those that wait for a slot, the lowest goes first
	Prompt   string
	// Steered is that of the brief in Prompt. Newer steering messages are added to it, or told as they come.
	Steered int64
	// Continues names an earlier task, whose conversation is taken up if it is on this host.
	// That is then told only FollowUp, or all of Prompt if FollowUp is empty.
	Continues, FollowUp string
	// Prepare builds the place to work in. It is not called while the run has to wait anyway.
	Prepare func(context.Context) (Place, error)
}

// Place is where an agent works.
type Place struct {
	Sandbox sandbox.Spec
	// Conversations is the directory under which each agent keeps its own.
	Conversations string
	ReadDirs      []string
	Skills        string   // see harness.Request
	MCP           []string // names from mcp_servers
	// Intact says that the files are as the last run of this task left them.
	Intact bool
}

// Ask has an agent do a task and returns its reply. Call it inside a step with
// the policy flow.Unhurried: its errors are waits, stops and tries of that step.
func Ask[Reply any](ctx context.Context, r *flow.Run, a *Agent, task Task) (reply Reply, err error) {
	schema, err := harness.SchemaFor[Reply]()
	if err != nil {
		return reply, err
	}
	output, err := a.ask(ctx, r, task, schema.JSON(), func(output json.RawMessage) error {
		reply, err := schema.Decode(output)
		if checked, ok := any(reply).(checker); ok && err == nil {
			return checked.Check()
		}
		return err
	})
	if err != nil {
		return reply, err
	}
	return schema.Decode(output)
}

// checker is a reply with rules that its schema cannot state. One that breaks them counts as no reply.
type checker interface{ Check() error }

func (a *Agent) ask(ctx context.Context, r *flow.Run, task Task, schema json.RawMessage, validate func(json.RawMessage) error) (json.RawMessage, error) {
	last, err := a.db.LastAgentRun(ctx, task.Item.ID, task.Name)
	if err != nil && !db.Missing(err) {
		return nil, err
	}
	// A crash just after a run must not make anyone pay for it twice.
	replied := last.FlowRunID == r.ID && harness.Outcome(last.Outcome) == harness.Done
	answered, err := a.stands(ctx, task, last, replied)
	if err != nil {
		return nil, err
	}
	if answered && task.Access != harness.Editing {
		return last.Reply, nil
	}
	if !answered {
		if err := a.admit(ctx, task); err != nil {
			return nil, err
		}
	}
	place, err := task.Prepare(ctx)
	if err != nil {
		return nil, err
	}
	if answered && place.Intact {
		return last.Reply, nil
	}

	if err := a.disk.Check(); err != nil { // preparing may have taken the last of the room
		return nil, err
	}
	opened, err := a.open(ctx, task, place, last, replied && !answered)
	if err != nil {
		return nil, err
	}
	request := harness.Request{
		Prompt: a.db.Storable(warned(last, opened.prompt)), Schema: schema, Model: task.Model, Effort: task.Effort, Access: task.Access,
		MaxTurns: r.Config.Claude.MaxTurns, Timeout: task.Timeout,
		SilenceTimeout: r.Config.Claude.SilenceTimeout.Std(), Prices: Prices(r.Config),
		SessionID: opened.sessionID, Resume: opened.resume,
		ConfigDir: configDir(place.Conversations, task.Agent), ReadDirs: place.ReadDirs, Skills: place.Skills,
		MCP: a.mcpServers(place.MCP), Sandbox: place.Sandbox,
	}
	result, err := a.run(ctx, r, task, request, opened, validate)
	if err != nil {
		return nil, err
	}
	// That is now the task's last run. One that is spent is not resumed, and one that a message has missed is.
	if opened.spent(result.Outcome) || a.missed(ctx, task, result, opened) {
		return a.ask(ctx, r, task, schema, validate)
	}
	return result.Output, a.conclude(ctx, r, task.Agent, result)
}

// run holds a slot and a reservation for exactly as long as the agent runs.
func (a *Agent) run(
	ctx context.Context, r *flow.Run, task Task, request harness.Request, from opening, validate func(json.RawMessage) error,
) (harness.Result, error) {
	driver, err := a.driverOf(task.Agent)
	if err != nil {
		return harness.Result{}, err
	}
	if err := a.takeSlot(ctx, r, task); err != nil {
		return harness.Result{}, err
	}
	defer a.slots.release()
	opened, err := a.reserve(ctx, r, task, request)
	if err != nil {
		return harness.Result{}, err
	}
	r.Log.Info(fmt.Sprintf("%s is working on %s", task.Agent.Title(), task.Item.Ref()), "stage", task.Stage, "model", task.Model)

	// What was spent is recorded even after the run is cancelled.
	books := context.WithoutCancel(ctx)
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var full error
	request.MaxUSD, request.OnEvent = opened.capUSD, func(event harness.Event) {
		// The run's own temporary files may be what fills the disk, and they are gone when it ends.
		if entry, ok := event.(harness.Entry); ok && entry.IsError {
			full = cmp.Or(full, a.disk.Check())
		}
		if allowance, ok := event.(harness.Allowance); ok && !a.heedAllowance(books, r, allowance) {
			stop(errOverage)
		}
		a.record(books, r, opened.id, event)
	}
	result, startErr := a.converse(running, r, driver, task.Item.ID, opened.id, from.heard, request)
	if result.Outcome == harness.Interrupted && errors.Is(context.Cause(running), errOverage) {
		result.Outcome, result.Message = harness.Overage, work.Sentence(errOverage.Error())
	}
	if startErr != nil {
		result = harness.Result{Outcome: harness.Crashed, Message: work.Sentence(startErr.Error())}
	}
	if result.Outcome == harness.Done {
		if err := validate(result.Output); err != nil {
			result.Outcome, result.Output, result.Message = harness.NoOutput, nil, work.Sentence(err.Error())
		}
	}
	result, startErr = underStrain(result, cmp.Or(full, a.disk.Check(), startErr), task.Access)
	if err := a.settle(books, opened.id, result, from.paidBefore); err != nil {
		return result, err
	}
	a.noteMCP(books, r, result.MCP)
	a.noteMirror(books, r, task, result.MirrorFault)
	// Still within the slot, so that whoever gets it next sees the pause.
	if err := a.noteOutage(books, r, task.Agent, result); err != nil {
		return result, err
	}
	if result.Outcome == harness.BudgetCap && opened.restOfDay {
		return result, &flow.Wait{Reason: "the budget"} // a spent day needs no person: admit waits for the next
	}
	return result, startErr
}
