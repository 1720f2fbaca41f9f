package github

import (
	"cmp"
	"fmt"
	"slices"
)

// Refusal says why GitHub would not merge the pull request now. It is empty if it would.
func (p *Pull) Refusal() string {
	defer p.s.lock()()
	return p.refusal()
}

func (p *Pull) refusal() string {
	switch _, clean := p.mergeTree(); {
	case !p.isOpen():
		return "it is closed"
	case !clean:
		return "it has conflicts"
	case p.draft:
		return "it is a draft"
	case p.mustCatchUp():
		return "it is behind its base"
	}
	return p.brokenRule()
}

// mergeState is REST's mergeable_state.
func (p *Pull) mergeState(mergeable *bool) string {
	switch {
	case mergeable == nil:
		return "unknown"
	case !*mergeable:
		return "dirty"
	case p.draft:
		return "draft"
	case p.mustCatchUp():
		return "behind"
	case p.brokenRule() != "":
		return "blocked"
	case cmp.Or(p.repo.rollup(p.headSHA), "SUCCESS") != "SUCCESS":
		return "unstable"
	}
	return "clean"
}

func (p *Pull) mustCatchUp() bool {
	strict := func(rule Rule) bool { return rule.UpToDate && len(rule.RequiredChecks) > 0 }
	return slices.ContainsFunc(p.repo.rulesOf(p.base), strict) && !p.repo.isAncestor(p.baseSHA, p.headSHA)
}

func (p *Pull) brokenRule() string {
	outcomes := p.repo.outcomes(p.headSHA)
	for _, rule := range p.repo.rulesOf(p.base) {
		for _, name := range rule.RequiredChecks {
			named := filtered(outcomes, func(o outcome) bool { return o.name == name })
			if len(named) == 0 || slices.ContainsFunc(named, func(o outcome) bool { return o.state != "SUCCESS" }) {
				return fmt.Sprintf("the required check %q has not passed", name)
			}
		}
		switch decision := p.decisionUnder(rule); {
		case decision == ChangesRequested:
			return "a reviewer requests changes"
		case decision == reviewRequired:
			return "it lacks an approval"
		case rule.ResolveThreads && slices.ContainsFunc(p.threads, func(t *thread) bool { return t.resolvedBy == nil }):
			return "a conversation is not resolved"
		case rule.Deployment && !rule.Classic:
			return "it has not been deployed"
		}
	}
	return ""
}

const reviewRequired = "REVIEW_REQUIRED"

// opinions is the latest approval or request for changes of each account with write access.
func (p *Pull) opinions() (latest []*review) {
	for _, r := range p.reviews {
		if (r.state == Approved || r.state == ChangesRequested) && p.repo.role(r.author) >= Write {
			latest = append(filtered(latest, func(earlier *review) bool { return earlier.author != r.author }), r)
		}
	}
	return latest
}

// decisionUnder is empty if the rule has nothing to say about the reviews.
func (p *Pull) decisionUnder(rule Rule) string {
	opinions := p.opinions()
	counts := func(r *review) bool { return r.state == Approved && (!rule.DismissStale || r.commit == p.headSHA) }
	switch {
	case rule.wantsPull() && slices.ContainsFunc(opinions, func(r *review) bool { return r.state == ChangesRequested }):
		return ChangesRequested
	case rule.Approvals == 0:
		return ""
	case len(filtered(opinions, counts)) < rule.Approvals:
		return reviewRequired
	}
	return Approved
}

func (p *Pull) reviewDecision() string {
	decisions := mapped(p.repo.rulesOf(p.base), p.decisionUnder)
	for _, worst := range []string{ChangesRequested, reviewRequired, Approved} {
		if slices.Contains(decisions, worst) {
			return worst
		}
	}
	return ""
}

// outcome is a check run or a commit status, with its state as GraphQL's rollup has it.
type outcome struct{ name, state string }

func (r *Repo) outcomes(sha string) (all []outcome) {
	states := map[string]string{"": "PENDING", "pending": "PENDING", Success: "SUCCESS", Skipped: "SUCCESS", "neutral": "SUCCESS"}
	for _, c := range r.checksOn(sha) {
		all = append(all, outcome{c.Name, cmp.Or(states[c.Conclusion], "FAILURE")})
	}
	for _, s := range filtered(r.statuses, func(s commitStatus) bool { return s.sha == sha }) {
		all = append(all, outcome{s.Context, cmp.Or(states[s.State], "FAILURE")})
	}
	return all
}

// rollup is the worst state of a commit's checks, and empty if it has none.
func (r *Repo) rollup(sha string) string {
	for _, worst := range []string{"FAILURE", "PENDING", "SUCCESS"} {
		if slices.ContainsFunc(r.outcomes(sha), func(o outcome) bool { return o.state == worst }) {
			return worst
		}
	}
	return ""
}
