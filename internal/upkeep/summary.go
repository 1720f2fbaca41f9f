package upkeep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// SummarySchedule names the schedule that sends the summary.
const SummarySchedule = "daily_summary"

const (
	// stuckFor is how long a stopped item is mentioned.
	stuckFor = 7 * 24 * time.Hour
	// maxLines keeps the summary within one message.
	maxLines = 4
)

// Summarise says what was done and spent since the last summary, and what waits or is stuck now.
func Summarise(ctx context.Context, q *db.Queries) (notify.Message, error) {
	schedule, scheduleErr := q.GetSchedule(ctx, SummarySchedule)
	now, nowErr := q.Now(ctx)
	since := now.Add(-24 * time.Hour)
	if schedule.LastRunAt != nil && schedule.LastRunAt.Before(since) {
		since = *schedule.LastRunAt
	}
	var d day
	var errs [6]error
	d.done, errs[0] = q.SummaryDone(ctx, since)
	d.counts, errs[1] = q.SummaryCounts(ctx, since)
	d.waiting, errs[2] = q.SummaryWaiting(ctx)
	d.pulls, errs[3] = q.SummaryOpenPulls(ctx)
	d.stuck, errs[4] = q.SummaryStuck(ctx, stuckFor)
	d.spent, errs[5] = q.SummarySpent(ctx, since)
	return d.message(now.Sub(since)), errors.Join(scheduleErr, nowErr, errors.Join(errs[:]...))
}

type day struct {
	done    []db.SummaryDoneRow
	counts  db.SummaryCountsRow
	waiting []db.SummaryWaitingRow
	pulls   []db.SummaryOpenPullsRow
	stuck   []db.SummaryStuckRow
	spent   db.SummarySpentRow
}

func (d day) message(period time.Duration) notify.Message {
	waiting, stuck := d.waitingLines(), d.stuckLines()
	spent := fmt.Sprintf("$%.2f in %s", d.spent.CostUSD, work.Count(d.spent.Runs, "run", "runs"))
	if d.spent.Estimated {
		spent = "about " + spent
	}
	message := notify.Message{
		Event: notify.Summary, Title: fmt.Sprintf("Daily summary: the last %.0f hours", period.Hours()),
		Text: strings.Join([]string{
			section("Done", d.doneText(), d.doneLines()),
			section("Waiting", fmt.Sprint(len(waiting)), waiting),
			section("Stuck", fmt.Sprint(len(stuck)), stuck),
			section("Spent", spent, nil),
		}, "\n"),
	}
	if len(waiting)+len(stuck) > 0 {
		message.Tone, message.Next = notify.Asks, "`factory approvals` lists the decisions, and `factory show ID` says what an item needs."
	}
	return message
}

func (d day) doneText() string {
	var parts []string
	add := func(n int64, one, many string) {
		if n > 0 {
			parts = append(parts, work.Count(n, one, many))
		}
	}
	add(int64(len(d.done)), "issue", "issues")
	add(d.counts.Reviews, "review", "reviews")
	add(d.counts.Fixes, "fix", "fixes")
	add(d.counts.Merged, "pull request merged", "pull requests merged")
	if len(parts) == 0 {
		parts = []string{"nothing"}
	}
	add(d.counts.Working, "item still at work", "items still at work")
	return strings.Join(parts, ", ")
}

func (d day) doneLines() (lines []string) {
	for _, row := range d.done {
		result := "requirements approved"
		if row.PRNumber != 0 {
			result = fmt.Sprintf("pull request #%d", row.PRNumber)
		} else if row.ReasonCode != "" { // it ended with work.Finish
			result = strings.ReplaceAll(row.ReasonCode, "_", " ")
		}
		lines = append(lines, line(fmt.Sprintf("%s#%d", row.RepoName, row.Number), row.Title, result))
	}
	return lines
}

func (d day) waitingLines() (lines []string) {
	for _, row := range d.waiting {
		what := fmt.Sprintf("approval %d, %s", row.ID, strings.ReplaceAll(string(row.Kind), "_", " "))
		lines = append(lines, line(row.Item.Work().Ref(), row.Item.Title, what))
	}
	for _, pull := range d.pulls {
		if pull.Standing.State == work.StandReady {
			lines = append(lines, line(fmt.Sprintf("%s#%d", pull.RepoName, pull.Number), pull.Title, pull.Standing.Headline))
		}
	}
	return lines
}

func (d day) stuckLines() (lines []string) {
	for _, row := range d.stuck {
		lines = append(lines, line(row.Item.Work().Ref(), row.Item.Title, fmt.Sprintf("item %d: %s", row.Item.ID, row.Standing.Why)))
	}
	for _, pull := range d.pulls {
		if pull.Standing.State == work.StandNeedsPerson {
			lines = append(lines, line(fmt.Sprintf("%s#%d", pull.RepoName, pull.Number), pull.Title, pull.Standing.Why))
		}
	}
	return lines
}

func line(ref, title, detail string) string {
	return fmt.Sprintf("- %s %s (%s)", ref, work.Shorten(work.Line(title), 40), work.Shorten(work.Line(detail), 60))
}

func section(heading, total string, lines []string) string {
	shown := append([]string{heading + ": " + total}, lines[:min(len(lines), maxLines)]...)
	if len(lines) > maxLines {
		shown = append(shown, fmt.Sprintf("- and %d more", len(lines)-maxLines))
	}
	return strings.Join(shown, "\n")
}
