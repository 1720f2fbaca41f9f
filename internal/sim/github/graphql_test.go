package github_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

func TestGraphQLAnswersExactlyTheSelection(t *testing.T) {
	f := setup(t)
	issue := f.repo.OpenIssue(f.maintainer, "Title", "Body", "a")
	f.repo.OpenIssue(f.maintainer, "Other", "", "b")
	f.repo.OpenIssue(f.maintainer, "Unlabelled", "")
	issue.Edit(f.AddBot("helper"), "Edited")
	issue.Retitle(f.maintainer, "Better")

	got := f.graphQL(`{
		found: repository(owner: "acme", name: "widgets") {
			issues(first: 1, labels: ["A", "b"]) { pageInfo { hasNextPage } nodes { number } }
			item: issueOrPullRequest(number: 1) {
				... on PullRequest { number }
				... on Issue {
					editor { __typename login }
					timelineItems(first: 5, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { actor { login } } } }
				}
			}
		}
		lost: repository(owner: "acme", name: "absent") { databaseId }
	}`)
	equal(t, "reply", strings.TrimSpace(got.body), `{"data":{"found":{`+
		`"issues":{"nodes":[{"number":1}],"pageInfo":{"hasNextPage":true}},`+
		`"item":{"editor":{"__typename":"Bot","login":"helper"},"timelineItems":{"nodes":[{"actor":{"login":"maintainer"}}]}}},`+
		`"lost":null},"errors":[{"type":"NOT_FOUND","path":["lost"],`+
		`"message":"Could not resolve to a Repository with the name 'acme/absent'."}]}`)
}

func TestGraphQLChargesForNestedConnections(t *testing.T) {
	f := setup(t)
	f.graphQL(`{ repository(owner: "acme", name: "widgets") {
		pullRequests(first: 20) { nodes { reviewThreads(first: 50) { nodes { comments(first: 100) { nodes { body } } } } } }
	} }`)
	_, cost := f.me.RateUsed()
	equal(t, "cost", cost, 10)
}

func TestResolvingAThreadIsAWrite(t *testing.T) {
	f := setup(t)
	pull := f.openPull(f.me)
	pull.Review(f.maintainer, github.Commented, "Look", github.LineComment{Path: "lines.txt", Line: 13, Body: "Why?"})
	thread := pull.Threads()[0]

	f.expect("POST "+f.GraphQLURL(), `{"variables":{"n":1},"query":"query($n: Int!) { repository(owner: \"acme\", name: \"widgets\") {`+
		`pullRequest(number: $n) { reviewThreads(first: 1) { nodes { comments(first: 1) { nodes { fullDatabaseId state } } } } } } }"}`,
		200, fmt.Sprintf(`"fullDatabaseId":"%d"`, thread.Comments[0].ID))
	f.graphQL(fmt.Sprintf(`mutation { resolveReviewThread(input: {threadId: %q}) { thread { isResolved } } }`, thread.ID), "true")
	equal(t, "resolved", pull.Threads()[0].Resolved, true)
	equal(t, "writes", len(f.Writes()), 1)
}
