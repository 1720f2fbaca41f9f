package work

import (
	"fmt"
	"strings"
	"time"
)

// Repo is a repository. Its id is its identity; names change.
type Repo struct {
	ID   int64  `json:"id"`
	Name string `json:"name"` // owner/name, as GitHub last gave it
	// ConfigName is what the config calls it, which a rename does not change.
	ConfigName string `json:"config_name"`
}

// Item is one job on one issue or pull request.
type Item struct {
	ID      int64
	Kind    Kind
	Repo    Repo // zero for an audit
	Number  int
	Attempt int // counts the drafts within the cycle
	Status  Status
	Reason  Reason // why it stopped, if it did

	Workflow string // only an issue has one
	Step     string // the step of that workflow that it is at

	Snapshot    Snapshot
	URL         string
	Actor       string    // who triggered it
	TriggeredAt time.Time // by GitHub's clock
	Retries     int       // how often a person has retried it
	Note        string    // what that person said the last time

	// FirstAttempt is the attempt from which max_attempts counts. A retry moves it up.
	FirstAttempt int
	// Resume is the status that the item returns to when it is retried.
	Resume Status

	ParentID int64 // the item that this one follows up, or 0
	BudgetID int64 // the item whose budget this one spends: itself, or its first ancestor

	PRNumber int
	PRURL    string
}

// Ref names the item's issue or pull request as people write it.
func (it Item) Ref() string {
	if it.Number == 0 {
		return fmt.Sprintf("%s %d", it.Kind, it.ID)
	}
	return IssueRef{Repo: it.Repo.Name, Number: it.Number}.String()
}

// PullNumber is the number of the pull request that the item opened or works on, or 0 if there is none.
func (it Item) PullNumber() int {
	if it.Kind == Issue {
		return it.PRNumber
	}
	return it.Number
}

// IssueRef names an issue or a pull request in any repository.
type IssueRef struct {
	Repo   string `json:"repo"` // owner/name
	Number int    `json:"number"`
}

func (r IssueRef) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

// Is ignores case, as GitHub does.
func (r IssueRef) Is(other IssueRef) bool {
	return r.Number == other.Number && strings.EqualFold(r.Repo, other.Repo)
}

// Snapshot is the text of an issue or pull request as it was authorised.
type Snapshot struct {
	Title  string `json:"title"`
	Body   string `json:"body"`
	Author string `json:"author"`
}

// Text is the title and the body, in a form that only a real edit changes.
func (s Snapshot) Text() string {
	return strings.TrimSpace(s.Title) + "\n\n" + tidyText(s.Body) + "\n"
}
