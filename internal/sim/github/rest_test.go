package github_test

import (
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

func appJWT(t *testing.T, app *github.App, life time.Duration) string {
	t.Helper()
	block, _ := pem.Decode(app.PrivateKey)
	key, err := x509.ParsePKCS1PrivateKey(block.Bytes)
	if err != nil {
		t.Fatal(err)
	}
	encode, now := base64.RawURLEncoding.EncodeToString, time.Now()
	claims := fmt.Appendf(nil, `{"iss":"%d","iat":%d,"exp":%d}`, app.ID, now.Unix()-60, now.Add(life).Unix())
	signed := encode([]byte(`{"alg":"RS256"}`)) + "." + encode(claims)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
	if err != nil {
		t.Fatal(err)
	}
	return signed + "." + encode(signature)
}

// Each route succeeds once with data in it, so that githubtest sees its reply.
func TestEveryRouteKeepsToTheDescription(t *testing.T) {
	f := setup(t)
	issue := f.repo.OpenIssue(f.maintainer, "Title", "", "c#/a b")
	issue.Retitle(f.maintainer, "Better")
	issue.Close(f.maintainer)
	issue.Reopen(f.maintainer)
	comment := issue.Comment(f.me, "Hello")
	pull := f.openPull(f.me)
	pull.Label(f.me, "review")
	pull.Review(f.maintainer, github.ChangesRequested, "No", github.LineComment{Path: "lines.txt", Line: 13, Body: "Why?"})
	first, sha := pull.Threads()[0].Comments[0].ID, pull.State().HeadSHA
	f.repo.Commit(f.me, "other", "Add", github.Files{"new.txt": "new\n"})
	f.repo.SetCheck(sha, github.Check{Name: "test", Conclusion: github.Failure, Log: "boom", Annotation: "Exit code 1."})
	f.repo.SetCheck(sha, github.Check{Name: "scan", External: true})
	f.repo.SetStatus(sha, github.Status{Context: "deploy", State: github.Success})
	f.repo.SetRules(github.Rule{Branches: "a/*", NoCreation: true, PullRequest: true, RequiredChecks: []string{"test"}, Deployment: true})

	f.expect("GET /user", "", 200, `"login":"factory"`)
	f.expect("GET /users/acme", "", 200, `"type":"Organization"`)
	for _, path := range []string{
		widgets, "/user/repos", "/orgs/acme/repos",
		"/user/issues?filter=all", "/orgs/acme/issues?filter=all",
	} {
		f.expect("GET "+path, "", 200, `"full_name":"acme/widgets"`)
	}
	f.expect("GET "+widgets+"/collaborators?permission=push", "", 200, `"login":"maintainer"`)
	f.expect("GET "+widgets+"/collaborators/maintainer/permission", "", 200, `"permission":"write"`, `"role_name":"maintain"`)
	f.expect("GET "+widgets+"/rules/branches/a/b", "", 200, `"creation"`, `"pull_request"`)
	f.expect("POST "+widgets+"/labels", `{"name":"new"}`, 201)
	f.expect("GET "+widgets+"/labels", "", 200, `"name":"new"`)
	f.expect("GET "+widgets+"/issues", "", 200, `"pull_request"`, `"body":null`)
	f.expect("POST "+widgets+"/issues", `{"title":"Another","labels":["NEW"]}`, 201, `"name":"new"`)
	f.expect("PATCH "+widgets+"/issues/3", `{"state":"closed"}`, 200, `"state":"closed"`)
	var another struct{ ID int64 }
	_ = json.Unmarshal([]byte(f.expect("GET "+widgets+"/issues/3", "", 200).body), &another)
	f.expect("POST "+widgets+"/issues/1/sub_issues", fmt.Sprintf(`{"sub_issue_id":%d}`, another.ID), 201)
	f.expect("POST "+widgets+"/issues/1/sub_issues", fmt.Sprintf(`{"sub_issue_id":%d}`, another.ID), 422)
	f.expect("GET "+widgets+"/issues/1/sub_issues", "", 200, "Another")
	issue.BlockBy(f.repo.Issues()[1])
	f.expect("GET "+widgets+"/issues/1/dependencies/blocked_by", "", 200, "Another")
	f.expect("POST "+widgets+"/issues/1/assignees", `{"assignees":["factory"]}`, 201)
	f.expect("DELETE "+widgets+"/issues/1/labels/C%23%2Fa%20b", "", 200, "[]")
	f.expect("GET "+widgets+"/issues/1", "", 200, `"title":"Better"`)
	f.expect("GET "+widgets+"/issues/1/events", "", 200, `"unlabeled"`, `"assigned"`, `"renamed"`, `"closed"`)
	f.expect("POST "+widgets+"/issues/1/comments", `{"body":"Again"}`, 201)
	f.expect(fmt.Sprintf("POST %s/issues/comments/%d/reactions", widgets, comment), `{"content":"+1"}`, 201)
	f.expect(fmt.Sprintf("POST %s/issues/comments/%d/reactions", widgets, comment), `{"content":"+1"}`, 200)
	f.expect(fmt.Sprintf("PATCH %s/issues/comments/%d", widgets, comment), `{"body":"Edited"}`, 200, "Edited")
	f.expect(fmt.Sprintf("DELETE %s/issues/comments/%d", widgets, comment), "", 204)
	f.expect("GET "+widgets+"/issues/1/comments", "", 200, "Again")

	f.expect("POST "+widgets+"/pulls", `{"title":"Other","head":"acme:other","base":"trunk"}`, 201)
	f.expect("GET "+widgets+"/pulls?head=acme:topic", "", 200, sha)
	f.expect("GET "+widgets+"/pulls/2", "", 200, `"mergeable_state":"unknown"`)
	f.expect("PATCH "+widgets+"/pulls/2", `{"body":"Better"}`, 200, `"body":"Better"`)
	f.expect("POST "+widgets+"/pulls/2/reviews", `{"event":"COMMENT","body":"Fine"}`, 200)
	f.expect("PATCH "+widgets+"/pulls/2", `{"title":"Reworded","body":"Better"}`, 200, "Reworded")
	f.expect("GET "+widgets+"/pulls/2/reviews", "", 200, github.ChangesRequested)
	f.expect(fmt.Sprintf("POST %s/pulls/2/comments/%d/replies", widgets, first), `{"body":"So"}`, 201, "in_reply_to_id", "+changed 13")
	f.expect("GET "+widgets+"/pulls/2/comments", "", 200, "Why?")
	f.expect(fmt.Sprintf("POST %s/pulls/comments/%d/reactions", widgets, first), `{"content":"+1"}`, 201)
	f.expect(fmt.Sprintf("DELETE %s/pulls/comments/%d", widgets, first), "", 204)
	f.expect("POST "+widgets+"/pulls/2/requested_reviewers", `{"team_reviewers":["core"]}`, 422)
	f.Org("acme").AddTeam("core", f.repo)
	f.expect("GET /orgs/acme/teams/core"+widgets, "", 204)
	f.expect("POST "+widgets+"/pulls/2/requested_reviewers", `{"reviewers":["maintainer"],"team_reviewers":["core"]}`, 201,
		`"requested_reviewers":[{`, `"slug":"core"`)
	f.expect("GET "+widgets+"/issues/2/events", "", 200, `"review_requested"`)

	f.expect("GET "+widgets+"/commits/"+sha+"/check-runs", "", 200, `"total_count":2`, "in_progress")
	f.expect("GET "+widgets+"/commits/"+sha+"/status", "", 200, `"state":"success"`)
	var ci struct {
		Runs []struct{ ID int64 } `json:"workflow_runs"`
		Jobs []struct{ ID int64 }
	}
	_ = json.Unmarshal([]byte(f.expect("GET "+widgets+"/actions/runs?head_sha="+sha, "", 200).body), &ci)
	run := fmt.Sprintf("%s/actions/runs/%d", widgets, ci.Runs[0].ID)
	_ = json.Unmarshal([]byte(f.expect("GET "+run+"/jobs", "", 200).body), &ci)
	log := f.expect(fmt.Sprintf("GET %s/actions/jobs/%d/logs", widgets, ci.Jobs[0].ID), "", 302)
	f.expect("GET "+log.header.Get("Location"), "", 200, "boom")
	f.expect(fmt.Sprintf("GET %s/check-runs/%d/annotations", widgets, ci.Jobs[0].ID), "", 200, "Exit code 1.")
	f.expect("POST "+run+"/rerun-failed-jobs", "", 201)
	f.expect("POST "+run+"/rerun-failed-jobs", "", 403, "already running")

	f.repo.Commit(f.me, "trunk", "Move on", github.Files{"later.txt": "later\n"})
	f.expect("PUT "+widgets+"/pulls/2/update-branch", `{"expected_head_sha":"`+sha+`"}`, 202)
	f.expect("PUT "+widgets+"/pulls/2/update-branch", `{"expected_head_sha":"`+sha+`"}`, 422, "expected head sha")

	f.repo.AddHook("https://factory.example/webhooks/github", "issues")
	f.expect("GET "+widgets+"/hooks", "", 404)
	f.repo.Grant(f.me, github.Admin)
	f.expect("GET "+widgets+"/hooks", "", 200, "factory.example")

	useApp(f)
	served := map[string]bool{}
	for _, r := range f.Requests() {
		served[r.Route] = served[r.Route] || r.Status < 400
	}
	for _, route := range github.Routes() {
		equal(t, route+" succeeded", served[route], true)
	}
}

func useApp(f *fixture) {
	app := f.AddApp("factory-app", github.TokenOptions{})
	id := app.Install("acme")
	f.token = appJWT(f.t, app, time.Hour)
	f.expect("GET /app/installations", "", 401)
	f.token = appJWT(f.t, app, 9*time.Minute)
	for _, path := range []string{"/app/installations", "/orgs/acme/installation", "/users/acme/installation"} {
		f.expect("GET "+path, "", 200, "factory-app")
	}
	f.expect("GET /users/maintainer/installation", "", 404)
	var minted struct{ Token string }
	_ = json.Unmarshal([]byte(f.expect(fmt.Sprintf("POST /app/installations/%d/access_tokens", id), "", 201).body), &minted)
	f.token = minted.Token
	f.expect("GET /installation/repositories", "", 200, "acme/widgets")
	f.expect("GET /user", "", 403, "integration")
	app.ExpireTokens()
	f.expect("GET "+widgets, "", 401)
}

func TestRefusals(t *testing.T) {
	f := setup(t)
	f.repo.OpenIssue(f.maintainer, "Title", "", "bug")
	f.repo.OpenIssue(f.maintainer, "Deleted", "").Delete()
	f.repo.OpenIssue(f.maintainer, "Moved", "").Transfer(f.maintainer, f.AddRepo("acme/other", github.RepoOptions{}))
	comment := func(length int) string { return `{"body":"` + strings.Repeat("語", length) + `"}` }

	f.expect("POST "+widgets+"/issues/1/comments", comment(65536), 201)
	f.expect("POST "+widgets+"/issues/1/comments", comment(65537), 422, "maximum is 65536 characters")
	f.expect("POST "+widgets+"/labels", `{"name":"BUG"}`, 422, "already_exists")
	f.expect("DELETE "+widgets+"/issues/1/labels/other", "", 404, "Label does not exist")
	f.expect("GET "+widgets+"/issues/2", "", 410)
	f.expect("GET "+f.expect("GET "+widgets+"/issues/3", "", 301).header.Get("Location"), "", 200, "acme/other")

	f.token = f.me.NewToken(github.TokenOptions{NoChecks: true})
	f.expect("GET "+widgets+"/commits/trunk/check-runs", "", 403, "not accessible")
	f.expect("GET "+widgets+"/commits/trunk/status", "", 200, `"state":"pending"`)
	f.repo.SetArchived(true)
	f.expect("POST "+widgets+"/issues/1/comments", comment(1), 403, "archived")
	f.repo.Revoke(f.me)
	f.expect("GET "+widgets, "", 404)
	f.RevokeToken(f.token)
	f.expect("GET /user", "", 401)
}

func TestRenamedRepositoryRedirectsToItsID(t *testing.T) {
	f := setup(t)
	f.repo.OpenIssue(f.maintainer, "First", "")
	f.repo.OpenIssue(f.maintainer, "Second", "")
	f.repo.Rename("elsewhere/gadgets")
	byID := fmt.Sprintf("%s/repositories/%d/issues", f.APIURL(), f.repo.ID)

	equal(t, "location", f.expect("GET "+widgets+"/issues?per_page=1", "", 301).header.Get("Location"), byID+"?per_page=1")
	f.expect("POST "+widgets+"/issues", `{"title":"Third"}`, 307)
	next, _, _ := strings.Cut(f.expect("GET "+byID+"?per_page=1", "", 200, "Second").header.Get("Link"), `>; rel="next"`)
	f.expect("GET "+next[1:], "", 200, "First")

	f.AddRepo("acme/widgets", github.RepoOptions{})
	f.expect("GET "+widgets+"/issues", "", 200, "[]")
}

func TestNotModifiedIsFreeAndBoundToTheToken(t *testing.T) {
	f := setup(t)
	f.etag = f.expect("GET "+widgets+"/issues", "", 200).header.Get("ETag")
	equal(t, "used after a 304", f.expect("GET "+widgets+"/issues", "", 304).header.Get("X-RateLimit-Used"), "1")
	f.token = f.me.NewToken(github.TokenOptions{})
	equal(t, "used by both tokens", f.expect("GET "+widgets+"/issues", "", 200).header.Get("X-RateLimit-Used"), "2")

	f.me.SetRateRemaining(1, time.Now().Add(time.Hour))
	f.expect("GET /user", "", 200)
	f.expect("GET /user", "", 403, "rate limit")
}

func TestRepositoriesTouchNoDiskUntilGitIsNeeded(t *testing.T) {
	dir := t.TempDir()
	s, err := github.Start(github.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	f := &fixture{Server: s, t: t, token: s.AddUser("factory").Token}
	var last *github.Repo
	for i := range 1000 {
		last = s.AddRepo(fmt.Sprint("acme/repo-", i), github.RepoOptions{})
	}
	onDisk := func() int {
		found, _ := filepath.Glob(filepath.Join(dir, "*", "*", "HEAD"))
		return len(found)
	}

	f.expect("GET /orgs/acme/repos?sort=created&per_page=1", "", 200, "acme/repo-999")
	equal(t, "repositories on disk", onDisk(), 0)
	equal(t, "commits", len(last.Log("main")), 1)
	equal(t, "repositories on disk", onDisk(), 1)
}
