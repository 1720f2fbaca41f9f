package github

import (
	"cmp"
	"slices"
	"time"
)

// Conclusions of a check. The first two are also states of a commit status.
const (
	Success   = "success"
	Failure   = "failure"
	TimedOut  = "timed_out"
	Cancelled = "cancelled"
	Skipped   = "skipped"
	// ActionRequired is how another App's check asks for a person.
	ActionRequired = "action_required"
)

// Check is a check run.
type Check struct {
	Name string
	// Conclusion is empty while the check runs.
	Conclusion string
	// Title and Summary are its output.
	Title, Summary string
	// Log is what the job printed.
	Log string
	// External makes it another App's check, which has no job and no log.
	External bool
	// Waiting holds a job without a conclusion until a person approves its environment.
	Waiting bool
	// MayFail is continue-on-error: the job's failure does not fail its run.
	MayFail bool
	// Event is what started its run, such as "dynamic" for Dependabot. The default is "push".
	Event string
	// Annotation is a note on the job, which is all that tells a timeout from another cancellation.
	Annotation string
}

// Status is a commit status.
type Status struct {
	Context string
	// State is "pending", "success", "failure" or "error".
	State       string
	Description string
}

// check is a check run and, if it has a run, the Actions job with the same id.
type check struct {
	Check
	id               int64
	sha              string
	run              *workflowRun
	started, changed time.Time
}

// workflowRun holds the Actions jobs that one event started on a commit.
type workflowRun struct {
	id      int64
	repo    *Repo
	sha     string
	event   string
	attempt int
	created time.Time
}

type commitStatus struct {
	Status
	id      int64
	sha     string
	created time.Time
}

// SetCheck reports a check on a commit or a branch's head. It takes the place
// of an earlier one with the same name.
func (r *Repo) SetCheck(rev string, c Check) {
	defer r.s.lock()()
	now := r.s.now()
	next := &check{Check: c, id: r.s.nextID(), sha: r.mustResolve(rev), started: now, changed: now}
	if !c.External {
		next.run = r.ensureRun(next.sha, cmp.Or(c.Event, "push"))
	}
	at := slices.IndexFunc(r.checks, func(o *check) bool { return o.sha == next.sha && o.run == next.run && o.Name == c.Name })
	if at < 0 {
		r.checks = append(r.checks, next)
		return
	}
	if earlier := r.checks[at]; earlier.Conclusion == "" {
		next.id, next.started = earlier.id, earlier.started
	}
	r.checks[at] = next
}

// Checks returns the checks on a commit or a branch's head. One that a client
// asked to run again has no conclusion until SetCheck gives it one.
func (r *Repo) Checks(rev string) []Check {
	defer r.s.lock()()
	return mapped(r.checksOn(r.mustResolve(rev)), func(c *check) Check { return c.Check })
}

// SetStatus reports a commit status on a commit or a branch's head.
func (r *Repo) SetStatus(rev string, status Status) {
	defer r.s.lock()()
	sha := r.mustResolve(rev)
	r.statuses = slices.DeleteFunc(r.statuses, func(o commitStatus) bool { return o.sha == sha && o.Context == status.Context })
	r.statuses = append(r.statuses, commitStatus{Status: status, id: r.s.nextID(), sha: sha, created: r.s.now()})
}

func (r *Repo) mustResolve(rev string) string {
	sha := r.resolve(rev)
	if sha == "" {
		r.s.failf("%s has no commit %q", r.fullName(), rev)
	}
	return sha
}

func (r *Repo) checksOn(sha string) []*check {
	return filtered(r.checks, func(c *check) bool { return c.sha == sha })
}

func (r *Repo) ensureRun(sha, event string) *workflowRun {
	run := find(r.runs, func(run *workflowRun) bool { return run.sha == sha && run.event == event })
	if run == nil {
		run = &workflowRun{id: r.s.nextID(), repo: r, sha: sha, event: event, attempt: 1, created: r.s.now()}
		r.runs = append(r.runs, run)
	}
	return run
}

func (run *workflowRun) jobs() []*check {
	return filtered(run.repo.checks, func(c *check) bool { return c.run == run })
}

// conclusion is empty while any job runs.
func (run *workflowRun) conclusion() string {
	conclusion := Success
	for _, job := range run.jobs() {
		switch {
		case job.Conclusion == "":
			return ""
		case job.Conclusion == Cancelled && conclusion == Success:
			conclusion = Cancelled
		case job.Conclusion == Failure && !job.MayFail || job.Conclusion == TimedOut:
			conclusion = Failure
		}
	}
	return conclusion
}

func (c *check) failed() bool {
	return c.Conclusion == Failure || c.Conclusion == TimedOut || c.Conclusion == Cancelled
}
