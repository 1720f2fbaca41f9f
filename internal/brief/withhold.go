package brief

import (
	"slices"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
)

// withhold drops what no agent is to act on: the status comment, and the requests that factory
// has said it does not obey. void holds their keys.
func (c *Conversation) withhold(void []string) {
	c.comments = slices.DeleteFunc(c.comments, func(comment github.Comment) bool { return post.IsStatus(c.Self, comment) })
	if len(void) == 0 {
		return
	}
	rest := func(place github.RemarkPlace, id int64, author github.User, body string) string {
		return markdown.WithoutRequests(body, post.Addressee(c.Self.User, author), func(n int) bool {
			return slices.Contains(void, post.CommandKey(place, id, n)) || slices.Contains(void, post.CommandKey(place, id, post.AllCommands))
		})
	}
	for i, comment := range c.comments {
		c.comments[i].Body = rest(github.InConversation, comment.ID, comment.Author, comment.Body)
	}
	for i, review := range c.reviews {
		c.reviews[i].Body = rest(github.InReview, review.ID, review.Author, review.Body)
	}
	for _, thread := range c.Threads {
		for i, comment := range thread.Comments {
			thread.Comments[i].Body = rest(github.InThread, comment.ID, comment.Author, comment.Body)
		}
	}
}
