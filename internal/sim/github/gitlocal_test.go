package github_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

func TestImportServesALocalHistory(t *testing.T) {
	f := setup(t)
	source := f.clone()
	source.succeeds("branch", "old")
	source.commit("aside.txt", nil)
	source.succeeds("tag", "on-no-branch")
	source.succeeds("reset", "--hard", "old")
	head := source.commit("new.txt", nil)

	f.repo = f.AddRepo("acme/imported", github.RepoOptions{Empty: true, DefaultBranch: "trunk"})
	f.repo.Import(filepath.Join(source.dir, ".git"))
	c := f.clone()
	equal(t, "head", c.succeeds("rev-parse", "HEAD"), head)
	equal(t, "tags", c.succeeds("tag"), "on-no-branch")
	equal(t, "branches", strings.Join(f.repo.Branches(), " "), "old trunk")
}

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

func TestImportAndCloneReportMisuse(t *testing.T) {
	source := setup(t).clone()
	s, err := github.Start(github.Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	full, empty := s.AddRepo("acme/full", github.RepoOptions{}), s.AddRepo("acme/empty", github.RepoOptions{Empty: true})
	for want, misuse := range map[string]func(){
		"RepoOptions.Empty":         func() { full.Import(source.dir) },
		"RepoOptions.DefaultBranch": func() { empty.Import(source.dir) },
		"there is no commit":        func() { full.Clone("absent", t.TempDir()) },
	} {
		func() {
			defer func() { equal(t, want, strings.Contains(fmt.Sprint(recover()), want), true) }()
			misuse()
		}()
	}
}
