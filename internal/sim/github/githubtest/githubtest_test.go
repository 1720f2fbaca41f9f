package githubtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

// witness collects the failures that a test would report.
type witness struct {
	testing.TB
	failures chan string
}

func (w witness) Errorf(format string, args ...any) { w.failures <- fmt.Sprintf(format, args...) }

func TestBadRequestsFailTheTest(t *testing.T) {
	w := witness{t, make(chan string, 1)}
	s := New(w)
	token := s.AddUser("owner").Token
	s.AddRepo("owner/repo", github.RepoOptions{})
	issues := s.APIURL() + "/repos/owner/repo/issues"

	for _, tc := range []struct{ method, url, body, want string }{
		{"GET", s.APIURL() + "/gists", "", "no such route"},
		{"GET", issues + "?state=ajar", "", `parameter "state"`},
		{"GET", issues + "?label=bug", "", `no parameter "label"`},
		{"POST", issues, `{"body":"No title"}`, `"title" is missing`},
		{"POST", s.GraphQLURL(), `{"query":"{viewer{nickname}}"}`, `Cannot query field "nickname"`},
		{"POST", s.GraphQLURL(), `{"query":"{viewer{bio}}"}`, "has to learn it"},
		{"POST", s.GraphQLURL(), `{"query":"{viewer{login @skip(if:true)}}"}`, "has to learn it"},
		{"POST", s.GraphQLURL(), `{"query":"{viewer{...me}} fragment me on User{login}"}`, "has to learn it"},
		{"POST", s.GraphQLURL(), `{"query":"{repository(owner:\"owner\",name:\"repo\"){issues(last:1){nodes{number}}}}"}`, "has to learn it"},
		{"POST", s.GraphQLURL(), `{"query":"query($n:String!){repository(owner:$n,name:$n){databaseId}}"}`, "must be defined"},
		{"POST", s.GraphQLURL(), `{"query":"{repository(owner:\"owner\",name:\"repo\"){issues{nodes{number}}}}"}`, "PAGINATION"},
	} {
		req, _ := http.NewRequest(tc.method, tc.url, strings.NewReader(tc.body))
		req.Header.Set("Authorization", "Bearer "+token)
		req.Header.Set("Content-Type", "application/json")
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		got := "no failure"
		select {
		case got = <-w.failures:
		default:
		}
		if !strings.Contains(got, tc.want) {
			t.Errorf("%s %s %s: got %q, want %q", tc.method, tc.url, tc.body, got, tc.want)
		}
	}
}

func TestBadRepliesAreCaught(t *testing.T) {
	for _, tc := range []struct {
		status     int
		body, want string
	}{
		{200, `[{"name":"bug"}]`, "is missing"},
		{200, `{}`, "must be an array"},
		{201, `[]`, "status is not supported"},
	} {
		err := newRESTChecker(t).check(github.Exchange{
			Request:     github.Request{Method: "GET", Route: "GET /repos/{owner}/{repo}/labels", Status: tc.status},
			HTTP:        httptest.NewRequest(http.MethodGet, "/", nil),
			Params:      map[string]string{"owner": "owner", "repo": "repo"},
			ReplyHeader: http.Header{"Content-Type": {"application/json"}},
			Reply:       []byte(tc.body),
		})
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%d %s: got %v, want %q", tc.status, tc.body, err, tc.want)
		}
	}
}
