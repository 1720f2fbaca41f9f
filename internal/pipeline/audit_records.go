package pipeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// maxRecords bounds each section of an audit's prompt, and so its cost.
const maxRecords = 60

// auditRecords is all that an audit reads.
type auditRecords struct {
	Period db.AuditPeriodRow `json:"period"`
	Input  prompt.Audit      `json:"input"`
}

func day(t time.Time, cfg *config.Config) string { return t.In(cfg.Location()).Format(time.DateOnly) }

func (s *Stages) readRecords(cfg *config.Config) func(context.Context) (auditRecords, error) {
	return func(ctx context.Context) (auditRecords, error) {
		q := s.DB
		period, err := q.AuditPeriod(ctx, cfg.Retention.Items.Std())
		if err != nil {
			return auditRecords{}, err
		}
		costs, costsErr := q.AuditCosts(ctx, period.Since, maxRecords)
		outcomes, outcomesErr := q.AuditOutcomes(ctx, period.Since, maxRecords)
		pulls, pullsErr := q.AuditPulls(ctx, period.Since, maxRecords)
		skipped, skippedErr := q.AuditSkippedFindings(ctx, period.Since, maxRecords)
		rejections, rejectionsErr := q.AuditRejections(ctx, period.Since, maxRecords)
		stops, stopsErr := q.AuditStops(ctx, period.Since, maxRecords)
		commands, commandsErr := q.AuditFailedCommands(ctx, period.Since, maxRecords)
		jobs, jobsErr := q.AuditJobFailures(ctx, period.Since, maxRecords)
		earlier, earlierErr := q.EarlierAuditProposals(ctx, maxRecords)
		input := prompt.Audit{
			Since: day(period.Since, cfg), Until: day(period.Until, cfg), Language: cfg.Language,
			MaxRecords: maxRecords, MaxProposals: maxProposals,
			Settings:   settingRecords(cfg),
			Costs:      asRecords(costs, costRecord),
			Outcomes:   asRecords(outcomes, outcomeRecord),
			Pulls:      asRecords(pulls, pullsRecord),
			Skipped:    asRecords(skipped, skippedRecord),
			Rejections: asRecords(rejections, rejectionRecord),
			Stops:      asRecords(stops, stopRecord),
			Commands:   asRecords(commands, commandRecord),
			Jobs:       asRecords(jobs, jobRecord),
			Earlier:    asRecords(earlier, earlierRecord),
		}
		return auditRecords{Period: period, Input: input},
			errors.Join(costsErr, outcomesErr, pullsErr, skippedErr, rejectionsErr, stopsErr, commandsErr, jobsErr, earlierErr)
	}
}

func asRecords[Row any](rows []Row, describe func(Row) string) prompt.Records {
	records := make(prompt.Records, len(rows))
	for i, row := range rows {
		records[i] = prompt.Text(work.Shorten(describe(row), 4000))
	}
	return records
}

func settingRecords(cfg *config.Config) prompt.Records {
	settings := []string{
		fmt.Sprintf("claude.model: %s, claude.heavy_model: %s, claude.max_turns: %d", cfg.Claude.Model, cfg.Claude.HeavyModel, cfg.Claude.MaxTurns),
		fmt.Sprintf("budget.run_usd: %g, budget.item_usd: %g, budget.daily_usd: %g", cfg.Budget.RunUSD, cfg.Budget.ItemUSD, cfg.Budget.DailyUSD),
		fmt.Sprintf("max_attempts: %d, implement.max_rounds: %d, review.max_fix_rounds: %d, ci.max_fix_rounds: %d",
			cfg.MaxAttempts, cfg.Implement.MaxRounds, cfg.Review.MaxFixRounds, cfg.CI.MaxFixRounds),
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.PerRepo)) {
		if instructions := cfg.ForRepo(name, config.RepoSettings{}).Instructions; instructions != "" && len(settings) < maxRecords {
			settings = append(settings, "The operator's instructions for "+name+": "+instructions)
		}
	}
	return asRecords(settings, func(setting string) string { return setting })
}

func costRecord(row db.AuditCostsRow) string {
	return fmt.Sprintf("%s, %s, %s: $%.2f in %d runs (%d gave no answer); the dearest $%.2f; %.0f turns on average",
		row.Repo, row.Stage, row.Model, row.CostUSD, row.Runs, row.Unfinished, row.MostUSD, row.Turns)
}

func outcomeRecord(row db.AuditOutcomesRow) string {
	status := string(row.Status)
	if row.ReasonCode != "" {
		status += " (" + row.ReasonCode + ")"
	}
	return fmt.Sprintf("%s, %s: %d %s, after %.1f attempts on average", row.Repo, row.Kind, row.Items, status, row.Attempts)
}

func pullsRecord(row db.AuditPullsRow) string {
	return fmt.Sprintf("%s: %d merged, %d closed unmerged, %d still open (%d need a person); rounds: %d for feedback, %d for CI, %d for conflicts",
		row.Repo, row.Merged, row.Closed, row.StillOpen, row.Stuck, row.Fixes, row.CIRepairs, row.Conflicts)
}

func skippedRecord(row db.AuditSkippedFindingsRow) string {
	fate := "dismissed by a person"
	if row.State == "open" {
		fate = "still open at the merge"
	}
	return fmt.Sprintf("%s#%d, %s, %s, %s: %s", row.Repo, row.PRNumber, row.Severity, fate, row.Path, row.Message)
}

func rejectionRecord(row db.AuditRejectionsRow) string {
	return fmt.Sprintf("%s#%d, %s: %s (the title: %s)", row.Repo, row.Number, row.Kind, row.Note, row.Title)
}

func stopRecord(row db.AuditStopsRow) string {
	return fmt.Sprintf("%s#%d, %s, %s: %s", row.Repo, row.Number, row.Kind, row.ToStatus, row.Message)
}

func commandRecord(row db.AuditFailedCommandsRow) string {
	return fmt.Sprintf("%s, %s, failed %d of %d times: %s", row.Repo, row.Purpose, row.Failed, row.Runs, row.Command)
}

func jobRecord(row db.AuditJobFailuresRow) string {
	return fmt.Sprintf("%s, %d times: %s", row.Flow, row.Times, row.Message)
}

func earlierRecord(row db.EarlierAuditProposalsRow) string {
	return fmt.Sprintf("%s (%s) %s", row.Summary, row.Status, row.Note)
}
