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
	// Approvals is how many reviews such a pull request needs.
	Approvals int
	// Signatures refuses every commit as unsigned.
	Signatures bool
	// Checks names the checks that have to pass, which refuses a direct update.
	Checks []string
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
func (r *Repo) hookEnv(t *token) []string {
	branches := func(has func(Rule) bool) string {
		return strings.Join(mapped(filtered(r.rules, has), func(rule Rule) string { return rule.Branches }), " ")
	}
	env := []string{
		"NO_CREATION=" + branches(func(rule Rule) bool { return rule.NoCreation }),
		"NO_FORCE_PUSH=" + branches(func(rule Rule) bool { return rule.NoForcePush }),
		"PULL_REQUEST=" + branches(func(rule Rule) bool { return rule.PullRequest }),
		"CHECKS=" + branches(func(rule Rule) bool { return len(rule.Checks) > 0 }),
		"SIGNATURES=" + branches(func(rule Rule) bool { return rule.Signatures }),
	}
	switch {
	case t.NoWorkflows && t.installation != nil:
		return append(env, "NO_WORKFLOWS=a GitHub App", "WORKFLOW_GRANT=`workflows` permission")
	case t.NoWorkflows:
		return append(env, "NO_WORKFLOWS=a Personal Access Token", "WORKFLOW_GRANT=`workflow` scope")
	}
	return env
}

func listRules(c *call) reply {
	var rules []object
	for i, rule := range c.repo.rules {
		add := func(present bool, kind string, parameters object) {
			if !present || !rule.covers(c.params["branch"]) {
				return
			}
			o := object{
				"type": kind, "ruleset_id": i + 1,
				"ruleset_source_type": "Repository", "ruleset_source": c.repo.fullName(),
			}
			if parameters != nil {
				o["parameters"] = parameters
			}
			rules = append(rules, o)
		}
		add(rule.NoCreation, "creation", nil)
		add(rule.NoForcePush, "non_fast_forward", nil)
		add(rule.Signatures, "required_signatures", nil)
		add(rule.PullRequest, "pull_request", object{
			"required_approving_review_count": rule.Approvals, "dismiss_stale_reviews_on_push": false,
			"require_code_owner_review": false, "require_last_push_approval": false,
			"required_review_thread_resolution": false,
		})
		add(len(rule.Checks) > 0, "required_status_checks", object{
			"strict_required_status_checks_policy": false,
			"required_status_checks":               mapped(rule.Checks, func(name string) object { return object{"context": name} }),
		})
	}
	return ok(page(c, rules, func(o object) object { return o }))
}
