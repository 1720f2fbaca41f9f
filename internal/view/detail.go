package view

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/terminal"
	"github.com/atelier-works/factory/internal/work"
)

// ItemDetail is an item with all that has happened to it.
type ItemDetail struct {
	Item
	Outlook
	Verdict      *work.Verdict `json:"verdict,omitempty" jsonschema:"On the item's newest commit, once that is checked."`
	Image        *work.Image   `json:"image,omitempty" jsonschema:"The container image in which it works, if any."`
	WaitingFor   string        `json:"waiting_for"`
	RefusedHosts []string      `json:"refused_hosts"` // by the sandbox
	Steps        []ItemStep    `json:"steps" jsonschema:"Those of its workflow, once it has begun."`
	Events       []Event       `json:"events"`
	Approvals    []Approval    `json:"approvals"` // newest first
	Runs         []AgentRun    `json:"runs"`
	Checks       []Check       `json:"checks"`
	Review       *Review       `json:"review,omitempty"`
	PullRequest  *PullRequest  `json:"pull_request,omitempty"`
}

// Waiting lists the requests without which the item does not go on.
func (d ItemDetail) Waiting() []Approval {
	return slices.DeleteFunc(slices.Clone(d.Approvals), func(a Approval) bool {
		return a.Status != work.RequestPending || a.Kind == work.ProposalRequest
	})
}

// PullRequest is how the pull request stands that an item opened or works on.
type PullRequest struct {
	Number   int      `json:"number"`
	URL      string   `json:"url"`
	State    string   `json:"state" jsonschema:"open, merged or closed."`
	Standing string   `json:"standing" jsonschema:"What it waits for, as a sentence."`
	Ready    bool     `json:"ready"`
	Stuck    string   `json:"stuck" jsonschema:"The code of the reason why only a person can take it further."`
	CI       string   `json:"ci" jsonschema:"How the checks of a commit stand. They are read only for factory's own pull requests and for dependency updates."`
	CISHA    string   `json:"ci_sha" jsonschema:"That commit: its head, or after a merge of factory's own the merge commit."`
	CIChecks []string `json:"ci_checks" jsonschema:"The checks behind a bad outcome."`
}

// Event is a line of an item's timeline. A remark has no statuses.
type Event struct {
	ID      int64       `json:"id"`
	At      time.Time   `json:"at"`
	From    work.Status `json:"from"`
	To      work.Status `json:"to"`
	Message string      `json:"message"`
	Actor   string      `json:"actor"`
}

// AgentRun is one run of the agent.
type AgentRun struct {
	ID               int64      `json:"id"`
	FlowRunID        int64      `json:"-"`
	Stage            string     `json:"stage"`
	Step             string     `json:"step"`
	Agent            work.Agent `json:"agent"`
	Model            string     `json:"model"`
	Version          string     `json:"version"`
	Outcome          string     `json:"outcome"`
	Message          string     `json:"message"`
	Resumed          bool       `json:"resumed"`
	RefusedHosts     []string   `json:"refused_hosts"`
	CostUSD          float64    `json:"cost_usd"`
	Estimated        bool       `json:"cost_estimated"`
	InputTokens      int64      `json:"input_tokens"`
	OutputTokens     int64      `json:"output_tokens"`
	CacheReadTokens  int64      `json:"cache_read_tokens"`
	CacheWriteTokens int64      `json:"cache_write_tokens"`
	Turns            int        `json:"turns"`
	StartedAt        time.Time  `json:"started_at"`
	EndedAt          *time.Time `json:"ended_at"`
}

// ItemDetail reads an item and its history.
func (v Reader) ItemDetail(ctx context.Context, id int64) (detail ItemDetail, err error) {
	if detail.Item, err = v.Item(ctx, id); err != nil {
		return detail, err
	}
	if detail.WaitingFor, err = v.DB.ItemWaitsFor(ctx, id); err != nil && !db.Missing(err) {
		return detail, err
	}
	if detail.Steps, err = v.steps(ctx, detail.Item); err != nil {
		return detail, err
	}
	if detail.Review, err = v.review(ctx, id); err != nil {
		return detail, err
	}
	if detail.Outlook, err = v.outlook(ctx, detail.Item); err != nil {
		return detail, err
	}
	if detail.Verdict, err = v.DB.GetVerdict(ctx, id); err != nil && !db.Missing(err) {
		return detail, err
	}
	if pin, err := v.DB.GetImagePin(ctx, id); err == nil {
		detail.Image = &work.Image{Name: pin.Name, Digest: pin.Digest}
	} else if !db.Missing(err) {
		return detail, err
	}
	if pull, err := v.DB.ItemPull(ctx, id); err == nil {
		detail.PullRequest = new(PullRequest(pull))
	} else if !db.Missing(err) {
		return detail, err
	}
	events, eventsErr := v.DB.ListEvents(ctx, id)
	approvals, approvalsErr := v.Approvals(ctx, ApprovalFilter{ItemID: id}, Page{})
	runs, runsErr := v.DB.ListAgentRuns(ctx, id)
	checks, checksErr := v.DB.ListCheckResults(ctx, id)

	detail.Approvals, detail.RefusedHosts = approvals.Approvals, []string{}
	detail.Events = all(events, func(e db.WorkItemEvent) Event {
		return Event{ID: e.ID, At: e.At, From: e.FromStatus, To: e.ToStatus, Message: e.Message, Actor: e.Actor}
	})
	detail.Runs = all(runs, func(run db.ListAgentRunsRow) AgentRun {
		detail.RefusedHosts = append(detail.RefusedHosts, run.RefusedHosts...)
		run.CostUSD = dollars(run.CostUSD)
		return AgentRun(run)
	})
	detail.Checks = all(checks, func(c db.CheckResult) Check {
		detail.RefusedHosts = append(detail.RefusedHosts, c.RefusedHosts...)
		return Check{
			Purpose: c.Purpose, SHA: c.SHA, Command: c.Command, Passed: c.Passed, Failure: c.Failure, Seconds: c.Seconds, At: c.At,
			Output: terminal.Plain(c.Output), Coloured: c.Output,
		}
	})
	slices.Sort(detail.RefusedHosts)
	detail.RefusedHosts = slices.Compact(detail.RefusedHosts)
	return detail, errors.Join(eventsErr, approvalsErr, runsErr, checksErr)
}
