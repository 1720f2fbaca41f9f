package github

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Rule is a ruleset for some branches. It binds pushes over HTTP, and merges.
type Rule struct {
	// Branches is a name in which * stands for anything, slashes included.
	Branches string
	// NoCreation refuses to create a branch.
	NoCreation bool
	// NoForcePush refuses to rewrite a branch.
	NoForcePush bool
	// PullRequest refuses to update a branch.
	PullRequest bool
	// Signatures refuses every commit as unsigned.
	Signatures bool
	// Patterns are listed, but no push is held to them.
	Patterns []Pattern

	// RequiredChecks must have passed on the head before a merge.
	RequiredChecks []string
	// UpToDate refuses to merge a head that lacks commits of the base. As on GitHub, it needs a required check.
	UpToDate bool
	// Approvals is how many people with write access must approve.
	Approvals int
	// DismissStale counts only approvals of the head.
	DismissStale bool
	// ResolveThreads refuses to merge while a thread is open.
	ResolveThreads bool
	// Deployment wants a deployment, which never comes. Only a ruleset can.
	Deployment bool

	// Classic makes it a branch protection rule, which the listing of rules leaves out.
	Classic bool
}

// Pattern is a rule about names, addresses or messages.
type Pattern struct {
	// Type is GitHub's, such as "branch_name_pattern".
	Type     string `json:"-"`
	Operator string `json:"operator"`
	Pattern  string `json:"pattern"`
	Negate   bool   `json:"negate"`
}

func (rule Rule) wantsPull() bool {
	return rule.PullRequest || rule.Approvals > 0 || rule.ResolveThreads
}

func (r *Repo) rulesOf(branch string) []Rule {
	return filtered(r.rules, func(rule Rule) bool { return rule.covers(branch) })
}

// SetRules replaces the repository's rulesets.
func (r *Repo) SetRules(rules ...Rule) {
	defer r.s.lock()()
	r.rules = rules
}

func (rule Rule) covers(branch string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(rule.Branches), `\*`, ".*")
	return regexp.MustCompile("^" + pattern + "$").MatchString(branch)
}

// hookEnv tells pre-receive.sh what to refuse.
func (r *Repo) hookEnv() []string {
	branches := func(has func(Rule) bool) string {
		return strings.Join(mapped(filtered(r.rules, has), func(rule Rule) string { return rule.Branches }), " ")
	}
	return []string{
		"NO_CREATION=" + branches(func(rule Rule) bool { return rule.NoCreation }),
		"NO_FORCE_PUSH=" + branches(func(rule Rule) bool { return rule.NoForcePush }),
		"PULL_REQUEST=" + branches(Rule.wantsPull),
		"SIGNATURES=" + branches(func(rule Rule) bool { return rule.Signatures }),
	}
}

func listRules(c *call) reply {
	var listed []ruleJSON
	for _, rule := range c.repo.rulesOf(c.params["branch"]) {
		add := func(present bool, kind string, parameters json.RawMessage) {
			if present && !rule.Classic {
				listed = append(listed, ruleJSON{kind, parameters})
			}
		}
		for _, pattern := range rule.Patterns {
			add(true, pattern.Type, encode(pattern))
		}
		add(rule.NoCreation, "creation", nil)
		add(rule.NoForcePush, "non_fast_forward", nil)
		add(rule.Signatures, "required_signatures", nil)
		add(rule.wantsPull(), "pull_request", encode(pullRuleJSON{
			Approvals: rule.Approvals, DismissStale: rule.DismissStale, ResolveThreads: rule.ResolveThreads,
		}))
		add(len(rule.RequiredChecks) > 0, "required_status_checks", encode(checksRuleJSON{
			Checks: mapped(rule.RequiredChecks, func(name string) contextJSON { return contextJSON{name} }), Strict: rule.UpToDate,
		}))
		add(rule.Deployment, "required_deployments", encode(deploymentsRuleJSON{[]string{"staging"}}))
	}
	return ok(page(c, listed, func(rule ruleJSON) ruleJSON { return rule }))
}
