package github_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

func TestCloneChecksOutAnyRevision(t *testing.T) {
	f := setup(t)
	f.openPull(f.me)
	f.repo.Tag("v1", "trunk")
	trunk, topic := f.repo.Head("trunk"), f.repo.Head("topic")
	for _, want := range []struct{ rev, sha, branch string }{
		{"trunk", trunk, "trunk"}, {"topic", topic, "topic"}, {"v1", trunk, ""}, {trunk, trunk, ""}, {"refs/pull/1/head", topic, ""},
	} {
		c := clone{f, filepath.Join(t.TempDir(), "fresh")}
		f.repo.Clone(want.rev, c.dir)
		equal(t, want.rev+": head", c.succeeds("rev-parse", "HEAD"), want.sha)
		equal(t, want.rev+": branch", c.succeeds("branch", "--show-current"), want.branch)
		equal(t, want.rev+": changes", c.succeeds("status", "--porcelain"), "")
		equal(t, want.rev+": origin", c.succeeds("remote", "get-url", "origin"), f.repo.CloneURL())
	}
	equal(t, "requests", len(f.Requests()), 0)
}

func TestCloneReportsAnAbsentCommit(t *testing.T) {
	s, err := github.Start(github.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	repo := s.AddRepo("acme/full", github.RepoOptions{})
	defer func() { equal(t, "reported", strings.Contains(fmt.Sprint(recover()), "there is no commit"), true) }()
	repo.Clone("absent", t.TempDir())
}
