package github

import (
	"crypto/rand"
	"net/http"
	"slices"
)

func listCheckRuns(c *call) reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+c.params["ref"])
	}
	checks := c.repo.checksOn(sha)
	return ok(struct {
		total
		Checks []checkJSON `json:"check_runs"`
	}{total{len(checks)}, page(c, checks, c.repo.checkJSON)})
}

func listAnnotations(c *call) reply {
	found := find(c.repo.checks, func(k *check) bool { return k.id == c.id("check_run_id") })
	if found == nil {
		return notFound()
	}
	notes := filtered([]string{found.Annotation}, func(note string) bool { return note != "" })
	return ok(page(c, notes, func(note string) annotationJSON {
		return annotationJSON{Path: ".github", Level: "failure", Message: note}
	}))
}

func getCombinedStatus(c *call) reply {
	r := c.repo
	sha := r.resolve(c.params["ref"])
	if sha == "" {
		return notFound()
	}
	statuses := filtered(r.statuses, func(s commitStatus) bool { return s.sha == sha })
	has := func(state string) bool {
		return slices.ContainsFunc(statuses, func(s commitStatus) bool { return s.State == state })
	}
	state := Success
	if has(Failure) || has("error") {
		state = Failure
	} else if has("pending") || len(statuses) == 0 {
		state = "pending"
	}
	return ok(combinedStatusJSON{
		total: total{len(statuses)}, State: state, SHA: sha, Repo: r.json(), Statuses: page(c, statuses, commitStatus.json),
	})
}

func listRuns(c *call) reply {
	sha := c.query("head_sha")
	runs := filtered(c.repo.runs, func(run *workflowRun) bool { return sha == "" || sha == run.sha })
	slices.Reverse(runs)
	return ok(struct {
		total
		Runs []runJSON `json:"workflow_runs"`
	}{total{len(runs)}, page(c, runs, (*workflowRun).json)})
}

func (c *call) findRun() *workflowRun {
	return find(c.repo.runs, func(run *workflowRun) bool { return run.id == c.id("run_id") })
}

func listJobs(c *call) reply {
	run := c.findRun()
	if run == nil {
		return notFound()
	}
	return ok(struct {
		total
		Jobs []jobJSON `json:"jobs"`
	}{total{len(run.jobs())}, page(c, run.jobs(), c.repo.jobJSON)})
}

func getJobLog(c *call) reply {
	job := find(c.repo.checks, func(k *check) bool { return k.run != nil && k.id == c.id("job_id") })
	if job == nil || job.Conclusion == "" {
		return notFound()
	}
	path := logPath + rand.Text()
	c.s.attachments[path] = attachment{contentType: "text/plain", content: []byte(job.Log)}
	c.out.header.Set("Location", c.s.URL+path)
	return reply{status: http.StatusFound}
}

func rerunFailedJobs(c *call) reply {
	run := c.findRun()
	switch {
	case run == nil:
		return notFound()
	case run.conclusion() == "":
		return refuse(http.StatusForbidden, "This workflow is already running")
	case run.conclusion() == Success:
		return refuse(http.StatusForbidden, "This workflow run cannot be retried")
	}
	run.attempt++
	for _, job := range filtered(run.jobs(), (*check).failed) {
		job.id, job.started = c.s.nextID(), c.s.now()
		job.Check = Check{Name: job.Name}
	}
	return created(struct{}{})
}
