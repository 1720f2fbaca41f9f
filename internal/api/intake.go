package api

import (
	"net/http"

	"github.com/atelier-works/factory/internal/claim"
)

// KeyHeader carries the key for which a submission creates one issue.
const KeyHeader = "Idempotency-Key"

// Intake is the body of a submission.
type Intake struct {
	Repo   string `json:"repo" jsonschema:"A served repository, as owner/name."`
	Title  string `json:"title" jsonschema:"At most 256 characters."`
	Body   string `json:"body,omitempty" jsonschema:"Markdown of at most 60000 characters."`
	Direct bool   `json:"direct,omitempty" jsonschema:"Take the text as the approved requirements."`

	Workflow string `json:"workflow,omitempty" jsonschema:"The workflow to run. Left out, it is issue."`
}

// Receipt is the reply to a submission.
type Receipt struct {
	Queued   bool   `json:"queued" jsonschema:"The issue does not exist yet. factory keeps trying."`
	Repeated bool   `json:"repeated" jsonschema:"An earlier request with this key had made the issue already."`
	ItemID   *int64 `json:"item_id"`
	Repo     string `json:"repo"`
	Number   *int   `json:"number"`
	URL      string `json:"url"`
}

func (r Receipt) queued() bool { return r.Queued }

func (a *API) intakeRoutes() {
	route(a, http.MethodPost, "/intake", "Create an issue and start on it", a.submit).
		with(header(KeyHeader, "One issue is created for each key. At most 200 characters.", true))
}

func (a *API) submit(r *request, in Intake) (Receipt, error) {
	repo, err := a.FindRepo(r.Context(), in.Repo)
	if err != nil {
		return Receipt{}, err
	}
	made, err := a.Claims.Submit(r.Context(), a.Config(), claim.Submission{
		Key: r.Header.Get(KeyHeader), Repo: repo, Title: in.Title, Body: in.Body, Direct: in.Direct, Workflow: in.Workflow, By: r.actor(),
	})
	if made.ItemID == 0 {
		return Receipt{Queued: true, Repo: repo.Name}, err
	}
	return Receipt{Repeated: made.Repeated, ItemID: &made.ItemID, Repo: repo.Name, Number: &made.Number, URL: made.URL}, err
}
