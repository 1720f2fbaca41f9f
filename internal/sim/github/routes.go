package github

import (
	"net/url"
	"strings"
)

type route struct {
	name     string
	method   string
	segments []string
	need     Role // in the repository, if the path names one
	forApp   bool // takes an App's JWT instead of a token
	handle   func(*call) reply
}

// Routes returns the names of the REST routes that are served.
func Routes() []string {
	return mapped(restRoutes(), func(r route) string { return r.name })
}

func restRoutes() []route {
	const (
		repo  = "/repos/{owner}/{repo}"
		issue = repo + "/issues/{issue_number}"
		pull  = repo + "/pulls/{pull_number}"
	)
	on := func(name string, need Role, handle func(*call) reply) route {
		method, path, _ := strings.Cut(name, " /")
		return route{name: name, method: method, segments: strings.Split(path, "/"), need: need, handle: handle}
	}
	asApp := func(name string, handle func(*call) reply) route {
		r := on(name, None, handle)
		r.forApp = true
		return r
	}
	return []route{
		on("GET /user", None, getViewer),
		on("GET /users/{username}", None, getUser),
		on("GET /user/repos", None, listViewerRepos),
		on("GET /orgs/{org}/repos", None, listOrgRepos),
		on("GET /orgs/{org}/issues", None, listOrgIssues),
		on("GET /user/issues", None, listViewerIssues),

		on("GET "+repo, Read, getRepo),
		on("GET "+repo+"/collaborators", Write, listCollaborators),
		on("GET "+repo+"/collaborators/{username}/permission", Write, getPermission),
		on("GET "+repo+"/rules/branches/{branch}", Read, listRules),
		on("GET /orgs/{org}/teams/{team_slug}"+repo, Read, getTeamRepo),
		on("GET "+repo+"/labels", Read, listLabels),
		on("POST "+repo+"/labels", Write, createLabel),
		on("GET "+repo+"/hooks", Read, listHooks),

		on(RouteListIssues, Read, listRepoIssues),
		on(RouteCreateIssue, Read, createIssue),
		on(RouteEditComment, Read, editComment),
		on("DELETE "+repo+"/issues/comments/{comment_id}", Read, deleteComment),
		on(RouteGetIssue, Read, getIssue),
		on(RouteUpdateIssue, Triage, closeIssue),
		on("GET "+issue+"/events", Read, listEvents),
		on(RouteListComments, Read, listComments),
		on(RouteCreateComment, Read, createComment),
		on(RouteReact, Read, reactToComment),
		on(RouteRemoveLabel, Triage, removeLabel),
		on("POST "+issue+"/assignees", Read, addAssignees),
		on(RouteBlockedBy, Read, listBlockedBy),
		on(RouteListSubIssues, Read, listSubIssues),
		on(RouteAddSubIssue, Triage, addSubIssue),

		on("GET "+repo+"/pulls", Read, listPulls),
		on(RouteCreatePull, Read, createPull),
		on("DELETE "+repo+"/pulls/comments/{comment_id}", Read, deleteReviewComment),
		on(RouteGetPull, Read, getPull),
		on(RouteUpdatePull, Write, updatePull),
		on(RouteUpdateBranch, Write, updateBranch),
		on("GET "+pull+"/reviews", Read, listReviews),
		on("GET "+pull+"/comments", Read, listReviewComments),
		on(RouteCreateReview, Read, createReview),
		on(RouteReply, Read, createReply),
		on(RouteReactInThread, Read, reactInThread),
		on("POST "+pull+"/requested_reviewers", Triage, requestReviewers),

		on("GET "+repo+"/commits/{ref}/check-runs", Read, listCheckRuns),
		on("GET "+repo+"/check-runs/{check_run_id}/annotations", Read, listAnnotations),
		on("GET "+repo+"/commits/{ref}/status", Read, getCombinedStatus),
		on("GET "+repo+"/actions/runs", Read, listRuns),
		on("GET "+repo+"/actions/runs/{run_id}/jobs", Read, listJobs),
		on("GET "+repo+"/actions/jobs/{job_id}/logs", Read, getJobLog),
		on("POST "+repo+"/actions/runs/{run_id}/rerun-failed-jobs", Write, rerunFailedJobs),

		asApp("GET /app/installations", listInstallations),
		asApp("GET /orgs/{org}/installation", getInstallation),
		asApp("GET /users/{username}/installation", getInstallation),
		asApp("POST /app/installations/{installation_id}/access_tokens", createInstallationToken),
		on("GET /installation/repositories", None, listInstallationRepos),
	}
}

// matchRoute finds the first route for an escaped path. http.ServeMux will not
// do, as it refuses patterns that overlap the way GitHub's do.
func matchRoute(routes []route, method, path string) (*route, map[string]string) {
	segments := strings.Split(path, "/")
	if len(segments) > 1 && segments[0] == "repositories" {
		// No owner is empty, so that marks a repository named by its id.
		segments = append([]string{"repos", ""}, segments[1:]...)
	}
	for i := range routes {
		if r := &routes[i]; r.method == method {
			if params := r.match(segments); params != nil {
				return r, params
			}
		}
	}
	return nil, nil
}

func (r *route) match(segments []string) map[string]string {
	if last := len(r.segments) - 1; r.segments[last] == "{branch}" && len(segments) > last {
		segments = append(segments[:last:last], strings.Join(segments[last:], "/"))
	}
	if len(segments) != len(r.segments) {
		return nil
	}
	params := map[string]string{}
	for i, want := range r.segments {
		if want[0] == '{' {
			params[strings.Trim(want, "{}")], _ = url.PathUnescape(segments[i])
		} else if want != segments[i] {
			return nil
		}
	}
	return params
}
