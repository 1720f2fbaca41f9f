package github

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/shurcooL/githubv4"
)

// MergeState is GitHub's word on whether it would merge a pull request now.
type MergeState string

// The merge states. GitHub would merge only in the first two.
const (
	StateClean    MergeState = "clean"
	StateUnstable MergeState = "unstable" // a check that is not required has not passed
	StateBlocked  MergeState = "blocked"
	StateBehind   MergeState = "behind"
	StateDirty    MergeState = "dirty"
	StateDraft    MergeState = "draft"
	StateUnknown  MergeState = ""
)

// mergeState reads REST's spelling or GraphQL's. A state that is new to factory counts as blocked.
func mergeState(text string) MergeState {
	switch state := MergeState(strings.ToLower(text)); state {
	case "unknown":
		return StateUnknown
	case "has_hooks":
		return StateClean
	case StateClean, StateUnstable, StateBehind, StateDirty, StateDraft, StateUnknown:
		return state
	}
	return StateBlocked
}

// Requirements is what rulesets and classic protection ask of a pull request, and how its reviews stand.
type Requirements struct {
	// Checks names the required ones, sorted.
	Checks []string `json:"checks"`
	// ChangesAsked holds those with write access whose request for changes stands, whether or not a rule heeds it.
	ChangesAsked  []string `json:"changes_asked"`
	NeedsApproval bool     `json:"needs_approval"`
	// OpenThreads counts the unresolved conversations, if a rule wants them resolved.
	OpenThreads int `json:"open_threads"`
	// OtherRules holds the types of the rules that can block a merge, and of which only GitHub knows whether they do.
	OtherRules []string `json:"other_rules"`
	// UpdateOf is the head's first parent, if the head is a merge that GitHub itself made.
	UpdateOf string `json:"update_of"`
}

type requirementsQuery struct {
	identity
	PullRequest struct {
		Number         int
		ReviewDecision string
		Opinions       *struct {
			Nodes []struct {
				State  ReviewState
				Author actor
			}
		} `graphql:"latestOpinionatedReviews(first: 100, writersOnly: true)"`
		BaseRef struct {
			// This much of classic protection takes no administrator to read.
			RefUpdateRule struct {
				RequiredStatusCheckContexts    []string
				RequiresConversationResolution bool
			}
		}
		HeadRef struct {
			Target struct {
				Commit struct {
					Oid             string
					CommittedViaWeb bool
					Parents         struct{ Nodes []struct{ Oid string } } `graphql:"parents(first: 3)"`
				} `graphql:"... on Commit"`
			}
		}
	} `graphql:"pullRequest(number: $number)"`
}

// Requirements reads what an open pull request needs before it can be merged.
func (c *Client) Requirements(ctx context.Context, pull Pull) (Requirements, error) {
	action := "read what is required of " + c.ref(pull.Number)
	found, err := queryRepository[requirementsQuery](ctx, c, variables{"number": githubv4.Int(pull.Number)})
	// A token that is denied the branches still has the merge state, which heeds their rules.
	if Forbidden(err) && found.PullRequest.Opinions != nil {
		err = nil
	}
	if err := requireComplete(found.PullRequest.Number == pull.Number && found.PullRequest.Opinions != nil, err); err != nil {
		return Requirements{}, readError(action, err)
	}
	rules, err := c.rulesOf(ctx, pull.BaseRef)
	if err != nil {
		return Requirements{}, err
	}
	wanted, err := mergeRulesIn(rules)
	if err != nil {
		return Requirements{}, readError(action, err)
	}
	pr, classic := found.PullRequest, found.PullRequest.BaseRef.RefUpdateRule
	needs := Requirements{Checks: sortedSet(append(wanted.checks, classic.RequiredStatusCheckContexts...)), OtherRules: sortedSet(wanted.others)}
	approvals := 0
	for _, review := range pr.Opinions.Nodes {
		switch review.State {
		case ReviewChangesRequested:
			needs.ChangesAsked = append(needs.ChangesAsked, review.Author.user().Login)
		case ReviewApproved:
			approvals++
		}
	}
	// Under rulesets, GitHub sometimes gives no decision, so the approvals are counted too.
	needs.NeedsApproval = pr.ReviewDecision == "REVIEW_REQUIRED" || pr.ReviewDecision == "" && approvals < wanted.approvals
	if head := pr.HeadRef.Target.Commit; head.Oid == pull.HeadSHA && head.CommittedViaWeb && len(head.Parents.Nodes) == 2 {
		needs.UpdateOf = head.Parents.Nodes[0].Oid
	}
	if wanted.resolveThreads || classic.RequiresConversationResolution {
		var threads []Thread
		threads, err = c.Threads(ctx, pull.Number)
		needs.OpenThreads = len(slices.DeleteFunc(threads, func(t Thread) bool { return t.Resolved }))
	}
	return needs, err
}

// mergeRules is what a branch's rulesets, taken together, ask of a merge.
type mergeRules struct {
	checks, others []string
	approvals      int
	resolveThreads bool
}

func mergeRulesIn(rules []rule) (wanted mergeRules, err error) {
	for _, r := range rules {
		var given struct {
			Checks         []struct{ Context string } `json:"required_status_checks"`
			Approvals      int                        `json:"required_approving_review_count"`
			ResolveThreads bool                       `json:"required_review_thread_resolution"`
		}
		switch r.Type {
		case "creation", "deletion", "non_fast_forward":
		case "required_status_checks", "pull_request":
			if len(r.Parameters) > 0 {
				if err := json.Unmarshal(r.Parameters, &given); err != nil {
					return wanted, err
				}
			}
		default:
			wanted.others = append(wanted.others, r.Type)
		}
		for _, check := range given.Checks {
			wanted.checks = append(wanted.checks, check.Context)
		}
		wanted.approvals, wanted.resolveThreads = max(wanted.approvals, given.Approvals), wanted.resolveThreads || given.ResolveThreads
	}
	return wanted, nil
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}
