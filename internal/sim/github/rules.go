package github

import (
	"regexp"
	"strings"
)

// Rule is a ruleset for some branches. It binds pushes over HTTP only.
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
		"PULL_REQUEST=" + branches(func(rule Rule) bool { return rule.PullRequest }),
		"SIGNATURES=" + branches(func(rule Rule) bool { return rule.Signatures }),
	}
}

func listRules(c *call) reply {
	var kinds []string
	for _, rule := range c.repo.rules {
		add := func(present bool, kind string) {
			if present && rule.covers(c.params["branch"]) {
				kinds = append(kinds, kind)
			}
		}
		add(rule.NoCreation, "creation")
		add(rule.NoForcePush, "non_fast_forward")
		add(rule.Signatures, "required_signatures")
		add(rule.PullRequest, "pull_request")
	}
	return ok(page(c, kinds, func(kind string) ruleJSON { return ruleJSON{kind} }))
}
