package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/workspace"
)

// push is what factory's pushes to a repository will look like.
type push struct {
	branch, email string
	signed        bool
	instructions  string // what Claude is told, who writes the messages
}

// rules has a verdict for each rule that would refuse factory's branch or its commits.
func (e *exam) rules(ctx context.Context, client *github.Client, source workspace.Source) []Verdict {
	self, err := client.Self(ctx)
	if err != nil {
		return []Verdict{failedWith(err, retryGitHub)}
	}
	p := push{
		branch: source.Settings.Branch(1, 1), email: cmp.Or(e.Config.Git.Email, self.Email),
		signed: !e.Secrets.SigningKey.IsZero(), instructions: source.Settings.Instructions,
	}
	own, err := client.BranchRules(ctx, p.branch)
	var base github.Rules
	if err == nil && source.BaseBranch != "" {
		base, err = client.BranchRules(ctx, source.BaseBranch)
	}
	if err != nil {
		return []Verdict{failedWith(err, retryGitHub)}
	}
	found := p.againstBranch(own)
	found = append(found, p.againstCommits(own, "", failed)...)
	// These bind the merge, and a squash makes a commit of GitHub's own.
	if len(found) == 0 {
		found = p.againstCommits(base, "to be merged into "+source.BaseBranch+" unsquashed, ", warning)
	}
	if len(found) == 0 {
		return []Verdict{ok("no ruleset refuses a push to " + p.branch)}
	}
	return found
}

func (p push) againstBranch(rules github.Rules) (found []Verdict) {
	if pattern, refuses := rules.Refusing(p.branch, github.BranchName); refuses {
		found = append(found, failed(fmt.Sprintf("branch names %s, and factory's are like %s", pattern, p.branch),
			"set branch_prefix to fit, or let factory's account bypass that ruleset"))
	}
	if len(rules.Blocking) > 0 { // not a failure, since GitHub does not show who may bypass them
		found = append(found, warning(
			fmt.Sprintf("rulesets refuse pushes to %s (%s), unless factory may bypass them", p.branch, strings.Join(rules.Blocking, ", ")),
			"exclude factory's branches from those rulesets, or set another branch_prefix"))
	}
	return found
}

func (p push) againstCommits(rules github.Rules, when string, broken func(detail, remedy string) Verdict) (found []Verdict) {
	if rules.Signatures && !p.signed {
		found = append(found, broken(when+"commits must be signed", "set FACTORY_SIGNING_KEY to an SSH key that factory's account has as a signing key"))
	}
	if pattern, refuses := rules.Refusing(p.email, github.AuthorEmail, github.CommitterEmail); refuses {
		found = append(found, broken(fmt.Sprintf("%sa commit's address %s, and factory's is %s", when, pattern, p.email), "set git.email to one that fits"))
	}
	for _, pattern := range rules.Patterns {
		if pattern.Of == github.CommitMessage && !strings.Contains(p.instructions, pattern.Text) {
			found = append(found, warning(fmt.Sprintf("%scommit messages %s, and the agent is not told so", when, pattern), "quote that rule in `instructions`"))
		}
	}
	return found
}
