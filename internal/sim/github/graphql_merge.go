package github

import "strings"

// mergeNode is the fields of a pull request that bear on its merge. Those that
// cost a run of git, or start GitHub's search for conflicts, are resolvers.
type mergeNode struct {
	ReviewDecision           *string
	MergeStateStatus         resolver[struct{}, string]
	HeadRef, BaseRef         resolver[struct{}, refNode]
	LatestOpinionatedReviews resolver[opinionArgs, connection[opinionNode]]
}

type opinionArgs struct {
	pageArgs
	WritersOnly bool
}

type opinionNode struct {
	State  string
	Author *actorNode
}

type refNode struct {
	Target        commitNode
	RefUpdateRule *protectionNode
}

type commitNode struct {
	Typename, Oid     string
	StatusCheckRollup *struct{ State string }
	CommittedViaWeb   resolver[struct{}, bool]
	Parents           resolver[pageArgs, connection[struct{ Oid string }]]
}

// protectionNode is what anyone who may read a repository sees of classic protection.
type protectionNode struct {
	RequiredApprovingReviewCount   int
	RequiredStatusCheckContexts    []string
	RequiresConversationResolution bool
}

func (p *Pull) mergeNode() mergeNode {
	return mergeNode{
		ReviewDecision: orNull(p.reviewDecision()),
		MergeStateStatus: func(struct{}) (*string, *queryError) {
			return new(strings.ToUpper(p.mergeState(p.askMergeable()))), nil
		},
		HeadRef: func(struct{}) (*refNode, *queryError) { return p.repo.refNode(p.head, p.headSHA), nil },
		BaseRef: func(struct{}) (*refNode, *queryError) { return p.repo.refNode(p.base, p.baseSHA), nil },
		LatestOpinionatedReviews: func(args opinionArgs) (*connection[opinionNode], *queryError) {
			if !args.WritersOnly {
				return nil, &queryError{Message: "Opinionated reviews are served for writers only"}
			}
			return paginate(args.pageArgs, p.opinions(), func(r *review) opinionNode { return opinionNode{r.state, r.author.node()} })
		},
	}
}

func (r *Repo) refNode(branch, sha string) *refNode {
	show := func(format string) string {
		out, _ := r.recall("log", "-1", "--format="+format, sha, "--")
		return strings.TrimSpace(out)
	}
	n := &refNode{Target: commitNode{
		Typename: "Commit", Oid: sha,
		CommittedViaWeb: func(struct{}) (*bool, *queryError) { return new(show("%ce") == webEmail), nil },
		Parents: func(args pageArgs) (*connection[struct{ Oid string }], *queryError) {
			return paginate(args, strings.Fields(show("%P")), func(sha string) struct{ Oid string } { return struct{ Oid string }{sha} })
		},
	}}
	if state := r.rollup(sha); state != "" {
		n.Target.StatusCheckRollup = &struct{ State string }{state}
	}
	for _, rule := range filtered(r.rulesOf(branch), func(rule Rule) bool { return rule.Classic }) {
		n.RefUpdateRule = &protectionNode{rule.Approvals, rule.RequiredChecks, rule.ResolveThreads}
	}
	return n
}
