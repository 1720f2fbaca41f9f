package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Brief is what people have said about one piece of work. Every stage is given it.
type Brief struct {
	Repo     Text         `json:"repo"`
	Retries  int          `json:"retries"` // the item's, when this was gathered
	Issue    Topic        `json:"issue,omitzero"`
	Pull     Topic        `json:"pull,omitzero"`
	Links    []Link       `json:"links,omitempty"`
	Approved *Approved    `json:"approved"` // nil while drafting, and for a pull request that a person opened
	Steps    []StepResult `json:"steps,omitempty"`

	Said    []Saying `json:"comments"`          // oldest first
	Omitted int      `json:"omitted"`           // how many did not fit
	Dropped []Saying `json:"dropped,omitempty"` // the newest of those, without their words
	Steered int64    `json:"steered,omitempty"` // the id of the newest steering message among them

	Attachments []Attachment `json:"-"`
	Dir         string       `json:"-"` // where the agent finds the attachments
}

// Role is what someone speaks as.
type Role string

// The roles. Only a maintainer's word overrules what is earlier.
const (
	Maintainer Role = "maintainer"
	Reviewer   Role = "reviewer" // a bot that the operator allows
	Reporter   Role = "reporter" // an author who is neither
	Factory    Role = "factory"
)

// Topic is an issue or a pull request.
type Topic struct {
	Number int  `json:"number"`
	Title  Text `json:"title"`
	Body   Text `json:"body"`
	Author Text `json:"author"`
	Role   Role `json:"role"`
	Labels Text `json:"labels"`
	// Revised says that a maintainer has edited it since the label, and the text is today's.
	Revised bool `json:"revised,omitempty"`
	// Withheld says that someone else has, and the text is as it was labelled.
	Withheld bool `json:"withheld,omitempty"`
}

// Link is an issue or a pull request that the work refers to. Without a number, it was not read.
type Link struct {
	Topic
	Name Text `json:"name"` // as it was written
	Open bool `json:"open"`
}

// Approved is the requirements as they now stand.
type Approved struct {
	Draft    work.Draft `json:"draft"`
	Note     string     `json:"note"`               // the approver's, which is also among what was said
	Amended  bool       `json:"amended,omitempty"`  // the criteria are no longer the draft's own
	Replaced Text       `json:"replaced,omitempty"` // the draft's own that are gone, one a line
	// Undrafted says that the workflow has no requirements, so the issue stands for them.
	Undrafted bool `json:"undrafted,omitempty"`
}

// Text is the draft as one document.
func (a Approved) Text() Text { return Text(a.Draft.Text()) }

// Act is the way in which something was said.
type Act string

// The acts. Drafted has no words: it marks what the approved draft's author had read.
const (
	Commented        Act = "comment"
	Reviewed         Act = "review"
	RequestedChanges Act = "request"
	WasDismissed     Act = "dismissed"
	Answered         Act = "answer" // by a fix
	Approving        Act = "approval"
	Rejecting        Act = "rejection"
	Retried          Act = "retry"
	Steered          Act = "steer"
	Drafted          Act = "draft"
)

// Saying is one thing that someone said.
type Saying struct {
	Author Text      `json:"author"`
	Body   Text      `json:"body"`
	Role   Role      `json:"role,omitempty"`
	Act    Act       `json:"act,omitempty"`
	At     time.Time `json:"at,omitzero"`
	// Typed says that it was written in factory, where nothing is hidden from a reader.
	Typed bool `json:"typed,omitempty"`

	ID    int64 `json:"id,omitempty"` // on GitHub
	On    int   `json:"on,omitempty"` // the number of its issue or pull request
	Place Place `json:"place,omitzero"`

	Request work.RequestKind `json:"request,omitempty"` // what was approved or rejected
	About   Text             `json:"about,omitempty"`   // that request's summary
}

// The most bytes of one saying that reach a prompt. A maintainer's limit is above what GitHub and factory accept.
const (
	maintainerBytes = 256 << 10
	otherBytes      = 10000
)

// Size is the most room that the words take in a prompt.
func (s Saying) Size() int { return min(len(s.Body), s.limit()) + len(s.About) + len(s.Place.Code) }

func (s Saying) limit() int {
	if s.Role == Maintainer {
		return maintainerBytes
	}
	return otherBytes
}

// words is the only way by which a saying's body reaches a prompt.
func (s Saying) words() string {
	if s.Typed {
		return truncate(cleanCode(string(s.Body)), s.limit())
	}
	return visible(s.Body, s.Role, s.limit())
}

// visible is a text from GitHub as its readers see it. A maintainer's keeps what only looks like a tag.
func visible(text Text, role Role, limit int) string {
	return truncate(strings.TrimSpace(clean(string(text), role == Maintainer || role == Factory)), limit)
}

// Place is the lines that a review thread is about.
type Place struct {
	Path      Text `json:"path"`
	Line      int  `json:"line"` // the last one; 0 for the whole file
	StartLine int  `json:"start_line,omitempty"`
	Old       bool `json:"old,omitempty"` // the numbers are those of the file before the change
	Outdated  bool `json:"outdated"`      // they are those of an older commit
	Code      Text `json:"code,omitempty"`
}

// Text names the lines and shows them.
func (p Place) Text() Text {
	lines := fmt.Sprintf("\nLine: %d", p.Line)
	switch {
	case p.Line == 0:
		lines = ""
	case 0 < p.StartLine && p.StartLine < p.Line:
		lines = fmt.Sprintf("\nLines: %d to %d", p.StartLine, p.Line)
	}
	if p.Old {
		lines += ", on the left side of the diff: the old file, before the pull request"
	}
	if p.Outdated {
		lines += " (in an earlier commit; the code has changed since)"
	}
	return Text(strings.TrimRight(fmt.Sprintf("File: %s%s\n\n%s", work.Line(string(p.Path)), lines, string(p.Code)), "\n"))
}

// Attachment is a picture or a text file. Without a name, it could not be read.
type Attachment struct {
	URL   Text   `json:"url"`
	Name  string `json:"name"`
	Start Text   `json:"start,omitempty"` // of a text file
	More  bool   `json:"more,omitempty"`  // the file goes on
}

// Amendable reports whether a maintainer has spoken since the approved draft was begun.
// Nothing else may change a criterion.
func (b Brief) Amendable() bool {
	if b.Approved == nil {
		return false
	}
	since := slices.IndexFunc(b.Said, func(s Saying) bool { return s.Act == Drafted }) + 1
	return b.Approved.Note != "" || b.Issue.Revised || slices.ContainsFunc(b.Said[since:], func(s Saying) bool { return s.Role == Maintainer })
}

// without leaves out what a prompt shows in another place.
func (b Brief) without(shown []Saying) Brief {
	b.Said = slices.DeleteFunc(slices.Clone(b.Said), func(s Saying) bool {
		return s.ID != 0 && slices.ContainsFunc(shown, func(other Saying) bool { return other.ID == s.ID && other.Act == s.Act })
	})
	return b
}
