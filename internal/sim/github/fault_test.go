package github_test

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/sim/github"
)

func TestFaultsFireOnce(t *testing.T) {
	cases := map[string]struct {
		fault            github.Fault
		status, comments int
	}{
		"outage":                {github.Fault{Status: 503}, 503, 0},
		"lost reply":            {github.Fault{Status: 502, Apply: true}, 502, 1},
		"dropped":               {github.Fault{Drop: true}, 0, 0},
		"applied, then dropped": {github.Fault{Drop: true, Apply: true}, 0, 1},
		"primary limit":         {github.PrimaryLimit(time.Now().Add(time.Hour)), 403, 0},
		"secondary limit":       {github.SecondaryLimit(time.Minute), 429, 0},
		"callback only":         {github.Fault{}, 201, 1},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f := setup(t)
			issue := f.repo.OpenIssue(f.maintainer, "Title", "")
			seen := make(chan int, 2)
			count := func() { seen <- len(issue.Comments()) }
			tc.fault.Before, tc.fault.After = count, count
			f.Once(github.RouteCreateComment, tc.fault)

			got, _ := f.try("POST", widgets+"/issues/1/comments", `{"body":"Hello"}`)
			equal(t, "status", got.status, tc.status)
			equal(t, "comments before", <-seen, 0)
			equal(t, "comments after", <-seen, tc.comments)
			equal(t, "logged status", f.Writes()[0].Status, tc.status)
			f.expect("POST "+widgets+"/issues/1/comments", `{"body":"Hello"}`, 201)
		})
	}
}

func TestHungRequestIsAppliedAndHoldsNothingUp(t *testing.T) {
	f := setup(t)
	issue := f.repo.OpenIssue(f.maintainer, "Title", "", "go")
	applied, answered := make(chan struct{}), make(chan struct{})
	f.Once(github.RouteRemoveLabel, github.Fault{Hang: true, Apply: true, After: func() { close(applied) }})
	go func() {
		_, _ = f.try("DELETE", widgets+"/issues/1/labels/go", "")
		close(answered)
	}()
	<-applied

	equal(t, "labels", len(issue.State().Labels), 0)
	f.expect("GET "+widgets+"/issues/1", "", 200)
	select {
	case <-answered:
		t.Error("the hung request was answered")
	default:
	}
}
