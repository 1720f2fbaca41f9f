package github

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
)

func listCheckRuns(c *call) reply {
	sha := c.repo.resolve(c.params["ref"])
	if sha == "" {
		return refuse(http.StatusUnprocessableEntity, "No commit found for SHA: "+c.params["ref"])
	}
	name := c.query("check_name")
	checks := filtered(c.repo.checksOn(sha), func(k *check) bool { return name == "" || name == k.Name })
	return ok(object{"total_count": len(checks), "check_runs": page(c, checks, c.repo.checkJSON)})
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
	commit := r.apiURL() + "/commits/" + sha
	return ok(object{
		"state": state, "sha": sha, "total_count": len(statuses),
		"repository": r.json(), "commit_url": commit, "url": commit + "/status",
		"statuses": page(c, statuses, func(s commitStatus) object {
			return object{
				"id": s.id, "node_id": nodeID("SC", s.id), "url": r.apiURL() + "/statuses/" + sha, "avatar_url": nil,
				"context": s.Context, "state": s.State, "description": orNull(s.Description),
				"target_url": orNull(s.TargetURL), "created_at": s.created, "updated_at": s.created,
			}
		}),
	})
}

func listRuns(c *call) reply {
	sha := c.query("head_sha")
	runs := filtered(c.repo.runs, func(run *workflowRun) bool { return sha == "" || sha == run.sha })
	slices.Reverse(runs)
	return ok(object{"total_count": len(runs), "workflow_runs": page(c, runs, (*workflowRun).json)})
}

func (c *call) findRun() *workflowRun {
	at := slices.IndexFunc(c.repo.runs, func(run *workflowRun) bool { return run.id == c.id("run_id") })
	if at < 0 {
		return nil
	}
	return c.repo.runs[at]
}

func (c *call) findJob() *check {
	at := slices.IndexFunc(c.repo.checks, func(k *check) bool { return k.run != nil && k.id == c.id("job_id") })
	if at < 0 {
		return nil
	}
	return c.repo.checks[at]
}

func listJobs(c *call) reply {
	run := c.findRun()
	if run == nil {
		return notFound()
	}
	return ok(object{"total_count": len(run.jobs()), "jobs": page(c, run.jobs(), (*check).jobJSON)})
}

func getJobLog(c *call) reply {
	job := c.findJob()
	if job == nil || job.Conclusion == "" {
		return notFound()
	}
	path := logPath + rand.Text()
	c.s.attachments[path] = attachment{"text/plain", []byte(job.Log)}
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
		job.Check = Check{Name: job.Name, Workflow: job.Workflow}
	}
	return created(object{})
}

func progressJSON(conclusion string) object {
	if conclusion == "" {
		return object{"status": "in_progress", "conclusion": nil}
	}
	return object{"status": "completed", "conclusion": conclusion}
}

// sharedJSON holds the fields that a check run and its job have in common.
func (c *check) sharedJSON(r *Repo) object {
	o := progressJSON(c.Conclusion).with(object{
		"id": c.id, "node_id": nodeID("CR", c.id), "name": c.Name, "head_sha": c.sha,
		"started_at": c.started, "completed_at": nil, "html_url": fmt.Sprintf("%s/runs/%d", r.htmlURL(), c.id),
	})
	if c.Conclusion != "" {
		o["completed_at"] = c.changed
	}
	if c.run != nil {
		o["html_url"] = fmt.Sprintf("%s/actions/runs/%d/job/%d", r.htmlURL(), c.run.id, c.id)
	}
	return o
}

func (r *Repo) checkURL(c *check) string { return fmt.Sprintf("%s/check-runs/%d", r.apiURL(), c.id) }

func (r *Repo) checkJSON(c *check) object {
	app, suite := appJSON(1, "external-ci", r.owner), c.id
	if c.run != nil {
		app, suite = appJSON(15368, "github-actions", r.owner), c.run.id
	}
	o := c.sharedJSON(r)
	return o.with(object{
		"url": r.checkURL(c), "details_url": o["html_url"], "external_id": "",
		"app": app, "check_suite": object{"id": suite}, "pull_requests": []object{},
		"output": object{
			"title": orNull(c.Title), "summary": orNull(c.Summary), "text": orNull(c.Text), "annotations_count": 0,
		}.links(r.checkURL(c), "annotations"),
	})
}

func (c *check) jobJSON() object {
	r := c.run.repo
	return c.sharedJSON(r).with(object{
		"url": fmt.Sprintf("%s/actions/jobs/%d", r.apiURL(), c.id), "check_run_url": r.checkURL(c),
		"run_id": c.run.id, "run_url": c.run.url(), "run_attempt": c.run.attempt,
		"workflow_name": c.run.name, "created_at": c.started, "labels": []string{},
		"steps": []object{progressJSON(c.Conclusion).with(object{"name": cmp.Or(c.Step, c.Name), "number": 1})},
	}).fill(nil, "head_branch runner_id runner_name runner_group_id runner_group_name")
}

func (run *workflowRun) url() string {
	return fmt.Sprintf("%s/actions/runs/%d", run.repo.apiURL(), run.id)
}

func (run *workflowRun) json() object {
	r := run.repo
	sameName := func(other *workflowRun) bool { return other.name == run.name }
	return progressJSON(run.conclusion()).with(object{
		"id": run.id, "node_id": nodeID("WFR", run.id), "name": run.name, "display_title": run.name,
		"workflow_id": slices.IndexFunc(r.runs, sameName) + 1, "path": ".github/workflows/" + run.name + ".yml",
		"run_number": slices.Index(r.runs, run) + 1, "run_attempt": run.attempt, "check_suite_id": run.id,
		"event": "push", "head_sha": run.sha, "head_branch": nil, "head_commit": nil, "pull_requests": []object{},
		"repository": r.json(), "head_repository": r.json(), "created_at": run.created, "updated_at": run.created,
		"url": run.url(), "html_url": fmt.Sprintf("%s/actions/runs/%d", r.htmlURL(), run.id),
	}).links(run.url(), "artifacts cancel check_suite jobs logs rerun workflow")
}
