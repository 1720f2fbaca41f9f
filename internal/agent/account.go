package agent

import (
	"cmp"
	"context"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
)

// record stores an event as it arrives, so that a killed run can still be read and charged.
func (a *Agent) record(ctx context.Context, r *flow.Run, id int64, event harness.Event) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	var err error
	switch event := event.(type) {
	case harness.Start:
		err = a.db.RecordAgentStart(ctx, id, event.Version, event.Model)
	case harness.Usage:
		err = a.db.RecordAgentUsage(ctx, usage(id, event, event.EstimatedUSD))
	case harness.Entry:
		kind := string(event.Kind)
		if event.IsError {
			kind = "tool_error"
		}
		err = a.db.AddTranscriptEntry(ctx, db.AddTranscriptEntryParams{
			RunID: id, Kind: kind, Tool: event.Tool, Summary: cmp.Or(event.Summary, event.Tool), Text: event.Text,
		})
	}
	if err != nil {
		r.Log.Debug("An event of the agent was not stored", "error", err)
	}
}

func usage(id int64, used harness.Usage, costUSD float64) db.RecordAgentUsageParams {
	return db.RecordAgentUsageParams{
		ID: id, CostUSD: costUSD, InputTokens: used.Input, OutputTokens: used.Output,
		CacheReadTokens: used.CacheRead, CacheWriteTokens: used.CacheWrite,
	}
}

// Prices are the operator's.
func Prices(cfg *config.Config) gateway.Prices {
	all := gateway.Prices{}
	for model, price := range cfg.Prices {
		all[model] = gateway.Price(price)
	}
	return all
}

// costOf charges a run what the gateway counted. The agent's own figure covers the whole conversation.
// It takes the place of a guess, and is believed if it is higher, since the agent may know of a surcharge.
func costOf(result harness.Result, paidBefore float64) float64 {
	used, increase := result.Usage, result.CostUSD-paidBefore
	if used.EstimatedUSD > 0 {
		const mostSurcharge = 10 // beyond it, the figure is more likely the work of the agent's shell
		increase = min(increase, mostSurcharge*used.EstimatedUSD)
	}
	switch {
	case used.Repriced:
		return used.EstimatedUSD
	case result.CostReported && result.Outcome == harness.Done && increase > 0:
		return max(increase, used.EstimatedUSD-used.GuessedUSD)
	}
	return max(increase, used.EstimatedUSD) // the agent leaves out a response that was cut off
}

// settle closes a run's account. It outwaits the database, since nobody else knows the cost and the reply.
func (a *Agent) settle(ctx context.Context, id int64, result harness.Result, paidBefore float64) error {
	var reply []byte
	if result.Outcome == harness.Done {
		reply = []byte(a.db.Storable(string(result.Output)))
	}
	for {
		err := a.db.Tx(ctx, func(tx *db.Tx) error {
			if err := tx.RecordAgentUsage(ctx, usage(id, result.Usage, costOf(result, paidBefore))); err != nil {
				return err
			}
			closed, err := tx.SettleAgentRun(ctx, db.SettleAgentRunParams{
				ID: id, Outcome: string(result.Outcome), Message: result.Message, Reply: reply,
				RefusedHosts: result.RefusedHosts, SessionUSD: result.CostUSD, Turns: result.Turns,
			})
			if err != nil || closed == 0 {
				return err
			}
			return a.engine.Wake(ctx, tx, settled)
		})
		if !db.Unavailable(err) {
			return err
		}
		time.Sleep(time.Second / 2)
	}
}

// Tend settles the runs of instances that have died.
func (a *Agent) Tend(ctx context.Context) error {
	lost, err := a.db.SettleLostAgentRuns(ctx, flow.Expiry)
	if err != nil || lost == 0 {
		return err
	}
	return a.db.Tx(ctx, func(tx *db.Tx) error { return a.engine.Wake(ctx, tx, settled) })
}
