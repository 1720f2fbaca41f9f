package work

import (
	"encoding/json"
	"fmt"
)

// Proposal is a new issue that a person may approve. It is the payload of its request.
type Proposal struct {
	Repo   Repo   `json:"repo"` // where it is filed
	Title  string `json:"title"`
	Body   string `json:"body"`   // Markdown, as the model wrote it
	Origin string `json:"origin"` // the URL of what prompted it, if anything did

	// The filed issue is linked on this pull request, if there is one: in the
	// review thread that starts with the comment ThreadID, or else in its conversation.
	PullNumber int   `json:"pull_number"`
	ThreadID   int64 `json:"thread_id"`
}

// Request asks a person whether to file the proposal. The key has to be unique within the item.
func (p Proposal) Request(key string) (Request, error) {
	p.Title = Shorten(Line(p.Title), 200)
	payload, err := json.Marshal(p)
	return Request{
		Kind: ProposalRequest, Key: key, Payload: payload,
		Summary: fmt.Sprintf("A new issue in %s: %s", p.Repo.Name, p.Title),
		Body:    fmt.Sprintf("A new issue in %s:\n\n# %s\n\n%s\n", p.Repo.Name, p.Title, p.Body),
	}, err
}
