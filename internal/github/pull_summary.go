package github

import (
	"context"
	"fmt"
	"reflect"

	"github.com/shurcooL/githubv4"
)

// PullRef names a pull request.
type PullRef struct {
	Repo   *Client
	Number int
}

// PullSummary holds the facts about a pull request that can change without it showing as updated in a listing.
type PullSummary struct {
	// Found is false if GitHub gave no answer for this one.
	Found          bool
	MergeState     MergeState
	ReviewDecision string
	Head, Base     CommitSummary
}

// CommitSummary is a commit with the worst state of all its checks, even of those that the token cannot list.
type CommitSummary struct {
	SHA string
	// Checks is empty if it has none, or if GitHub does not tell.
	Checks CheckState
}

type summaryRef struct {
	Target struct {
		Commit struct {
			Oid               string
			StatusCheckRollup struct{ State string }
		} `graphql:"... on Commit"`
	}
}

func (r summaryRef) summary() CommitSummary {
	states := map[string]CheckState{
		"SUCCESS": CheckPassed, "FAILURE": CheckFailed, "ERROR": CheckFailed, "PENDING": CheckPending, "EXPECTED": CheckPending,
	}
	return CommitSummary{SHA: r.Target.Commit.Oid, Checks: states[r.Target.Commit.StatusCheckRollup.State]}
}

type summaryNode struct {
	Number                           int
	MergeStateStatus, ReviewDecision string
	HeadRef, BaseRef                 summaryRef
}

// PullSummaries reads pull requests of one owner for one GraphQL point. A batch that times out is halved.
func (h *Hub) PullSummaries(ctx context.Context, pulls []PullRef) ([]PullSummary, error) {
	if len(pulls) == 0 {
		return nil, nil
	}
	query, vars := summariesQuery(pulls)
	via := &route{hub: h, key: pulls[0].Repo.key()}
	// A fault of one field leaves it empty, and the rest is still of use.
	_, err := via.partialQuery(ctx, query.Addr().Interface(), vars)
	if err = readError(fmt.Sprintf("read the states of %d pull requests", len(pulls)), err); TimedOut(err) && len(pulls) > 1 {
		first, err := h.PullSummaries(ctx, pulls[:len(pulls)/2])
		if err != nil {
			return nil, err
		}
		second, err := h.PullSummaries(ctx, pulls[len(pulls)/2:])
		return append(first, second...), err
	} else if err != nil {
		return nil, err
	}
	summaries := make([]PullSummary, len(pulls))
	for i, pull := range pulls {
		node, _ := reflect.TypeAssert[summaryNode](query.Field(i).FieldByName("Pull"))
		if query.Field(i).FieldByName("ID").Int() == pull.Repo.id && node.Number == pull.Number {
			summaries[i] = PullSummary{
				Found: true, MergeState: mergeState(node.MergeStateStatus), ReviewDecision: node.ReviewDecision,
				Head: node.HeadRef.summary(), Base: node.BaseRef.summary(),
			}
		}
	}
	return summaries, nil
}

// summariesQuery has a field for each pull request, which holds its repository's id and its summaryNode.
func summariesQuery(pulls []PullRef) (reflect.Value, variables) {
	vars, fields := variables{}, make([]reflect.StructField, len(pulls))
	for i, pull := range pulls {
		vars[fmt.Sprint("number", i)] = githubv4.Int(pull.Number)
		pullTag := fmt.Sprintf(`graphql:"pullRequest(number: $number%d)"`, i)
		fields[i] = repositoryField(i, pull.Repo, reflect.StructOf([]reflect.StructField{
			{Name: "ID", Type: reflect.TypeFor[int64](), Tag: `graphql:"databaseId"`},
			{Name: "Pull", Type: reflect.TypeFor[summaryNode](), Tag: reflect.StructTag(pullTag)},
		}), vars)
	}
	return reflect.New(reflect.StructOf(fields)).Elem(), vars
}
