package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/brief"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/testrun"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxJobLogs      = 5
	jobLogReadBytes = 1 << 20
	jobLogBytes     = 16000

	failedTestsLength = 3000
)

// readFailures returns the checks that the pull request broke, with the logs that can be had.
func (p pass) readFailures(ctx context.Context) ([]prompt.FailedCheck, error) {
	tracked, err := p.DB.GetPull(ctx, p.it.Repo.ID, p.it.Number)
	if err != nil {
		return nil, err
	}
	// The row leaves out those that fail on the base too.
	return p.failuresOf(ctx, func(check github.Check) bool { return slices.Contains(tracked.CIChecks, p.DB.Storable(check.Name)) })
}

// readAllFailures returns every failed check that counts. It is for a fix that a person
// asked for, when the watcher may not have read the checks yet.
func (p pass) readAllFailures(ctx context.Context) ([]prompt.FailedCheck, error) {
	tracked, err := p.DB.GetPull(ctx, p.it.Repo.ID, p.it.Number)
	if err != nil && !db.Missing(err) {
		return nil, err
	}
	failures, err := p.failuresOf(ctx, func(check github.Check) bool {
		return !check.Optional || slices.Contains(tracked.RequiredChecks, check.Name)
	})
	if github.Denied(err) { // the feedback can be addressed all the same
		return nil, nil
	}
	return failures, err
}

func (p pass) failuresOf(ctx context.Context, counts func(github.Check) bool) (failures []prompt.FailedCheck, err error) {
	checks, err := p.repo(p.it).Checks(ctx, p.Head)
	if err != nil {
		return nil, err
	}
	for _, check := range checks {
		if check.State != github.CheckFailed || !counts(check) {
			continue
		}
		var log string
		if check.JobID != 0 && len(failures) < maxJobLogs {
			if log, err = p.jobLog(ctx, check.JobID); err != nil {
				return nil, err
			}
		}
		// Secrets are masked after the colours are removed and before the log is cut, since either could split one.
		failures = append(failures, describeFailure(check, p.DB.Storable(testrun.PlainJobLog(log))))
	}
	return failures, nil
}

func describeFailure(check github.Check, log string) prompt.FailedCheck {
	output := testrun.Read(log, nil)
	failure := prompt.FailedCheck{
		Name: prompt.Text(check.Name), Summary: prompt.Text(check.Summary), Log: prompt.Text(trimJobLog(log)),
		Tests: prompt.Text(work.Shorten(strings.Join(output.Tests.Failed(), "\n"), failedTestsLength)),
	}
	if len(log) > jobLogBytes {
		failure.Excerpt = prompt.Text(output.Excerpt)
	}
	return failure
}

// jobLog is empty if the log cannot be had.
func (p pass) jobLog(ctx context.Context, jobID int64) (string, error) {
	log, err := p.repo(p.it).JobLog(ctx, jobID, jobLogReadBytes)
	if github.Denied(err) || github.Unavailable(err) && !brief.WorthWaitingFor(p.r, err) {
		p.r.Log.Warn("A repair goes on without a job's log", "error", err)
		return "", nil
	}
	return log, err
}

// trimJobLog keeps what leads up to the last error. After it comes only the job's cleaning up.
func trimJobLog(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	for i, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "##[error]") {
			lines = lines[:i+1]
			break
		}
	}
	room := jobLogBytes
	for i := range slices.Backward(lines) {
		lines[i] = work.Shorten(lines[i], 500)
		room -= len(lines[i]) + 1
		if room < 0 {
			lines[i] = "[earlier lines left out]"
			return strings.Join(lines[i:], "\n")
		}
	}
	return strings.Join(lines, "\n")
}
