package setup

import (
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/github"
)

func TestDoctorNamesThePatternsThatWouldRefuseAPush(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	host := w.NewDaemon()
	name := github.Pattern{Type: "branch_name_pattern", Operator: "regex", Pattern: "^(feat|fix)/"}
	address := github.Pattern{Type: "committer_email_pattern", Operator: "ends_with", Pattern: "@acme.test"}
	message := github.Pattern{Type: "commit_message_pattern", Operator: "starts_with", Pattern: "WIP", Negate: true}
	w.Repo.SetRules(github.Rule{Branches: "*", Patterns: []github.Pattern{name, address, message}})
	rig.Contains(t, "the report", report(t, host, 1),
		"rules failed branch names must match `^(feat|fix)/`", "set branch_prefix",
		"rules failed a commit's address must end with `@acme.test`", "set git.email",
		"rules warning commit messages must not start with `WIP`")

	w.Repo.SetRules(github.Rule{Branches: "*", Patterns: []github.Pattern{address, message}})
	w.Config.Git.Email = "factory@acme.test"
	w.Config.PerRepo = map[string]config.RepoOverrides{rig.RepoName: {Instructions: new("No subject starts with WIP.")}}
	rig.Contains(t, "the report", report(t, host, 0), "rules ok")

	w.Repo.SetRules(github.Rule{Branches: "main", Signatures: true})
	rig.Contains(t, "the report", report(t, host, 0), "rules warning to be merged into main unsquashed, commits must be signed")
}

func TestDoctorNamesWhoCannotBeAskedAndWhatCannotBeRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	host := w.NewDaemon()
	w.GitHub.Org("acme").AddTeam("core", w.Repo)
	w.GitHub.Org("acme").AddTeam("sales")
	w.Config.Review.Reviewers = []string{"maintainer", "acme/core"}
	rig.Contains(t, "the report", report(t, host, 0), "reviewers ok maintainer, acme/core", "ci ok")

	w.Config.Review.Reviewers = []string{"acme/sales", "nobody", "outsider", "factory-bot"}
	rig.Contains(t, "the report", report(t, host, 0), "warning the team acme/sales does not exist", "warning nobody does not exist",
		"warning outsider may not write", "warning factory-bot is factory's own account")

	w.Config.Review.Reviewers = []string{"acme/core"}
	w.Env["GITHUB_TOKEN"] = w.Account.NewToken(github.TokenOptions{FineGrained: true, NoMembers: true, NoStatuses: true})
	rig.Contains(t, "the report", report(t, host, 0), "reviewers warning the token may not read the team acme/core", "Members: read",
		"writers warning the token may not list who can write",
		"ci warning the token cannot read commit statuses; nor check runs")
}
