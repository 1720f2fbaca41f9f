package github

import (
	"fmt"
	"slices"
	"time"
)

type progress struct {
	Status     string  `json:"status"`
	Conclusion *string `json:"conclusion"`
}

func newProgress(conclusion string) progress {
	if conclusion == "" {
		return progress{Status: "in_progress"}
	}
	return progress{"completed", &conclusion}
}

// taskJSON is what a check run and its job have in common.
type taskJSON struct {
	entity
	progress
	Name      string     `json:"name"`
	SHA       string     `json:"head_sha"`
	Started   time.Time  `json:"started_at"`
	Completed *time.Time `json:"completed_at"`
}

func (r *Repo) taskJSON(c *check) taskJSON {
	page := fmt.Sprintf("%s/runs/%d", r.htmlURL(), c.id)
	if c.run != nil {
		page = fmt.Sprintf("%s/job/%d", c.run.htmlURL(), c.id)
	}
	out := taskJSON{entity: newEntity("CR", c.id, page), progress: newProgress(c.Conclusion), Name: c.Name, SHA: c.sha, Started: c.started}
	if c.Conclusion != "" {
		out.Completed = &c.changed
	} else if c.Waiting {
		out.Status = "waiting"
	}
	return out
}

type checkJSON struct {
	taskJSON
	checkPadding
	DetailsURL string `json:"details_url"`
	Suite      struct {
		ID int64 `json:"id"`
	} `json:"check_suite"`
	Output struct {
		outputPadding
		Title   *string `json:"title"`
		Summary *string `json:"summary"`
	} `json:"output"`
}

func (r *Repo) checkJSON(c *check) checkJSON {
	out := checkJSON{taskJSON: r.taskJSON(c)}
	out.DetailsURL, out.Suite.ID = out.HTMLURL, c.id
	out.Output.Title, out.Output.Summary = orNull(c.Title), orNull(c.Summary)
	if c.run != nil {
		out.Suite.ID = c.run.id
	}
	return out
}

type jobJSON struct {
	taskJSON
	jobPadding
	RunID       int64      `json:"run_id"`
	CheckRunURL string     `json:"check_run_url"`
	Steps       []stepJSON `json:"steps"`
}

type stepJSON struct {
	progress
	Name   string `json:"name"`
	Number int    `json:"number"`
}

func (r *Repo) jobJSON(c *check) jobJSON {
	return jobJSON{
		taskJSON: r.taskJSON(c), RunID: c.run.id,
		CheckRunURL: fmt.Sprintf("%s/repos/%s/check-runs/%d", r.s.APIURL(), r.fullName(), c.id),
		Steps:       []stepJSON{{newProgress(c.Conclusion), c.Name, 1}},
	}
}

type runJSON struct {
	entity
	stamps
	progress
	runPadding
	Name       string    `json:"name"`
	WorkflowID int       `json:"workflow_id"`
	Number     int       `json:"run_number"`
	Attempt    int       `json:"run_attempt"`
	SuiteID    int64     `json:"check_suite_id"`
	Event      string    `json:"event"`
	SHA        string    `json:"head_sha"`
	Repo       *repoJSON `json:"repository"`
	HeadRepo   *repoJSON `json:"head_repository"`
}

func (run *workflowRun) json() runJSON {
	r := run.repo
	return runJSON{
		entity: newEntity("WFR", run.id, run.htmlURL()), stamps: stamps{run.created, run.created}, progress: newProgress(run.conclusion()),
		Name: "CI", WorkflowID: 1, Number: slices.Index(r.runs, run) + 1, Attempt: run.attempt, SuiteID: run.id,
		Event: run.event, SHA: run.sha, Repo: r.json(), HeadRepo: r.json(),
	}
}

func (run *workflowRun) htmlURL() string {
	return fmt.Sprintf("%s/actions/runs/%d", run.repo.htmlURL(), run.id)
}

type combinedStatusJSON struct {
	total
	State     string       `json:"state"`
	SHA       string       `json:"sha"`
	Repo      *repoJSON    `json:"repository"`
	Statuses  []statusJSON `json:"statuses"`
	URL       link         `json:"url"`
	CommitURL link         `json:"commit_url"`
}

type statusJSON struct {
	entity
	stamps
	Context     string  `json:"context"`
	State       string  `json:"state"`
	Description *string `json:"description"`
	TargetURL   *string `json:"target_url"`
	AvatarURL   null    `json:"avatar_url"`
}

func (s commitStatus) json() statusJSON {
	return statusJSON{
		entity: newEntity("SC", s.id, ""), stamps: stamps{s.created, s.created},
		Context: s.Context, State: s.State, Description: orNull(s.Description),
	}
}

type annotationJSON struct {
	Path        string `json:"path"`
	Level       string `json:"annotation_level"`
	Message     string `json:"message"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn null   `json:"start_column"`
	EndColumn   null   `json:"end_column"`
	Title       null   `json:"title"`
	RawDetails  null   `json:"raw_details"`
	Blob        link   `json:"blob_href"`
}
