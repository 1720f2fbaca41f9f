package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

// workflows is what Actions knows of a commit.
type workflows struct {
	checks []Check
	// byCheckRun finds a job in checks by the id of the check run that mirrors it.
	byCheckRun map[int64]int
	// superseded holds the check suites of runs that a newer run has replaced.
	superseded map[int64]bool
}

func (c *Client) workflows(ctx context.Context, sha string) (workflows, error) {
	rest := c.rest()
	runs, err := allPages(func(page gh.ListOptions) ([]*gh.WorkflowRun, *gh.Response, error) {
		list, resp, err := rest.Actions.ListRepositoryWorkflowRuns(ctx, c.owner, c.name,
			&gh.ListWorkflowRunsOptions{HeadSHA: sha, ListOptions: page})
		if err != nil || list.TotalCount == nil {
			return nil, nil, cmp.Or(err, errIncomplete)
		}
		return list.WorkflowRuns, resp, nil
	})
	if err != nil {
		return workflows{}, err
	}
	slices.SortFunc(runs, func(a, b *gh.WorkflowRun) int { return cmp.Compare(b.GetID(), a.GetID()) })

	type trigger struct {
		workflow int64
		event    string
	}
	seen := map[trigger]bool{}
	found := workflows{byCheckRun: map[int64]int{}, superseded: map[int64]bool{}}
	for _, run := range runs {
		cause := trigger{run.GetWorkflowID(), run.GetEvent()}
		if seen[cause] {
			found.superseded[run.GetCheckSuiteID()] = true
			continue
		}
		seen[cause] = true
		jobs, err := c.jobs(ctx, run.GetID())
		if errors.Is(err, ErrNotFound) {
			err = unavailable(fmt.Errorf("run %d is listed, but its jobs are not", run.GetID()), false)
		}
		if err != nil {
			return workflows{}, err
		}
		found.add(run, jobs)
	}
	return found, nil
}

func (c *Client) jobs(ctx context.Context, runID int64) ([]*gh.WorkflowJob, error) {
	rest := c.rest()
	return allPages(func(page gh.ListOptions) ([]*gh.WorkflowJob, *gh.Response, error) {
		list, resp, err := rest.Actions.ListWorkflowJobs(ctx, c.owner, c.name, runID,
			&gh.ListWorkflowJobsOptions{Filter: "latest", ListOptions: page})
		if err != nil || list.TotalCount == nil {
			return nil, nil, cmp.Or(err, errIncomplete)
		}
		return list.Jobs, resp, nil
	})
}

func (w *workflows) add(run *gh.WorkflowRun, jobs []*gh.WorkflowJob) {
	state, unrelated, waiting := checkState(cmp.Or(run.GetConclusion(), run.GetStatus())), !isAboutCommit(run), false
	for _, job := range jobs {
		if id, err := strconv.ParseInt(path.Base(job.GetCheckRunURL()), 10, 64); err == nil {
			w.byCheckRun[id] = len(w.checks)
		}
		check := Check{Name: job.GetName(), State: checkState(cmp.Or(job.GetConclusion(), job.GetStatus())), JobID: job.GetID(), RunID: run.GetID()}
		// A job with continue-on-error fails as any other does, and only its run tells.
		check.Optional = unrelated || state == CheckPassed && check.State != CheckPassed && check.State != CheckSkipped
		failed := func(step *gh.TaskStep) bool { return step.GetConclusion() == "failure" }
		if i := slices.IndexFunc(job.Steps, failed); i >= 0 {
			check.Summary = "Failed step: " + job.Steps[i].GetName()
		}
		waiting = waiting || check.State == CheckPending || check.State == CheckAwaiting
		w.checks = append(w.checks, check)
	}
	// A job exists only once those that it needs are done, and a broken workflow
	// has none. Without the run itself, either would look finished and green.
	if len(jobs) == 0 || (state == CheckPending || state == CheckAwaiting) && !waiting {
		w.checks = append(w.checks, Check{Name: cmp.Or(run.GetName(), "workflow"), State: state, RunID: run.GetID(), Optional: unrelated})
	}
}

// isAboutCommit tells a run that judges its commit from one that only ran on it, as a timer's or Dependabot's does.
func isAboutCommit(run *gh.WorkflowRun) bool {
	event := run.GetEvent()
	return event == "" || event == "push" || event == "merge_group" || strings.HasPrefix(event, "pull_request")
}

// merge adds the check runs that do not mirror a job.
func (w *workflows) merge(runs []*gh.CheckRun) []Check {
	checks := w.checks
	for _, run := range runs {
		check := checkFromRun(run)
		suite := run.GetCheckSuite().GetID()
		if i, mirrors := w.byCheckRun[run.GetID()]; mirrors {
			checks[i].Summary = cmp.Or(check.Summary, checks[i].Summary)
		} else if suite == 0 || !w.superseded[suite] {
			checks = append(checks, check)
		}
	}
	return checks
}

// RerunFailedJobs starts the failed jobs of a finished run again. GitHub answers
// with a ForbiddenError while the run is going.
func (c *Client) RerunFailedJobs(ctx context.Context, runID int64) error {
	_, err := c.rest().Actions.RerunFailedJobsByID(ctx, c.owner, c.name, runID)
	return writeError(fmt.Sprintf("rerun the failed jobs of run %d in %s", runID, c.FullName()), err)
}

// RanOutOfTime reports whether a cancelled job was stopped at its timeout-minutes.
// Only an annotation says so, and a token that cannot read check runs is denied those.
func (c *Client) RanOutOfTime(ctx context.Context, jobID int64) (bool, error) {
	rest := c.rest()
	notes, err := allPages(func(page gh.ListOptions) ([]*gh.CheckRunAnnotation, *gh.Response, error) {
		return rest.Checks.ListCheckRunAnnotations(ctx, c.owner, c.name, jobID, &page) // a job has the id of its check run
	})
	tells := func(note *gh.CheckRunAnnotation) bool {
		return mentions(note.GetMessage(), "exceeded the maximum execution time")
	}
	return slices.ContainsFunc(notes, tells), readError(fmt.Sprintf("read the annotations of job %d in %s", jobID, c.FullName()), err)
}
