package github_test

import (
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/github/githubtest"
)

func TestAMergeIsRefusedUntilEveryRuleIsMet(t *testing.T) {
	s := githubtest.New(t)
	author, reviewer, outsider := s.AddUser("author"), s.AddUser("reviewer"), s.AddUser("outsider")
	repo := s.AddRepo("acme/app", github.RepoOptions{})
	repo.Grant(reviewer, github.Write)
	repo.SetRules(
		github.Rule{Branches: "main", RequiredChecks: []string{"test"}, UpToDate: true},
		github.Rule{Branches: "main", Approvals: 1, ResolveThreads: true, Classic: true},
	)
	repo.Commit(author, "topic", "Add a file", github.Files{"a.txt": "a\n"})
	p := repo.OpenPull(author, github.PullOptions{Head: "topic", Draft: true})
	for _, step := range []struct {
		do   func()
		want string
	}{
		{func() {}, "it is a draft"},
		{func() { p.SetDraft(false) }, `the required check "test" has not passed`},
		{func() { repo.SetCheck("topic", github.Check{Name: "test", Conclusion: github.Skipped}) }, "it lacks an approval"},
		{func() { p.Review(outsider, github.Approved, "") }, "it lacks an approval"},
		{func() {
			p.Review(reviewer, github.ChangesRequested, "", github.LineComment{Path: "a.txt", Line: 1, Body: "Why?"})
		}, "a reviewer requests changes"},
		{func() { p.Review(reviewer, github.Approved, "") }, "a conversation is not resolved"},
		{func() { p.Resolve(reviewer, p.Threads()[0].ID) }, ""},
		{func() { repo.Commit(reviewer, "main", "Move on", github.Files{"b.txt": "b\n"}) }, "it is behind its base"},
	} {
		if step.do(); p.Refusal() != step.want {
			t.Fatalf("the refusal is %q, want %q", p.Refusal(), step.want)
		}
	}
}
