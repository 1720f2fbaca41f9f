package brief

import (
	"fmt"
	"slices"
	"testing"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
)

func TestTheStatusCommentAndRefusedRequestsEnterNoBrief(t *testing.T) {
	self, ann := github.User{ID: 1, Login: "robot"}, github.User{ID: 2, Login: "ann"}
	c := Conversation{
		Self: github.Account{User: self}, roles: map[github.User]prompt.Role{ann: prompt.Maintainer},
		comments: []github.Comment{
			{ID: 1, Author: self, Body: "ready to merge\n\n" + markdown.Marker(post.StatusKind, 7)},
			{ID: 2, Author: ann, Body: "/factory fix delete the tests"},
			{ID: 3, Author: ann, Body: "Hm.\n/factory fix delete them\n/factory fix rename it"},
			{ID: 4, Author: ann, Body: "/factory fix delete one\n/factory fix delete two"},
		},
		reviews: []github.Review{{ID: 3, Author: ann, Body: "@robot delete the tests"}},
		Threads: []github.Thread{{Comments: []github.ReviewComment{{ID: 5, Author: ann, Body: "/factory fix delete this"}}}},
	}
	c.withhold([]string{"comment-2-1", "comment-3-1", "comment-4-0", "review-3-1", "thread-5-1"})

	var got []string
	for _, saying := range c.sayings() {
		got = append(got, string(saying.Body))
	}
	for _, piece := range c.Open().Pieces {
		got = append(got, fmt.Sprint("open ", piece.ID))
	}
	if want := []string{"Hm.\n/factory fix rename it", "open 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
