package github

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// refusal is an answer of GitHub's that carries nothing but its meaning.
type refusal struct{ error }

func refuse(cause, remedy string) error { return refusal{work.WithRemedy(errors.New(cause), remedy)} }

func (r refusal) Unwrap() error { return r.error }

// Errors to test for with errors.Is.
var (
	// ErrTokenRefused is a 401.
	ErrTokenRefused = refuse("GitHub refused the credential", "it has expired or was revoked, so replace it")
	// ErrNoToken means that no credential covers the repository's owner.
	ErrNoToken = refuse("no GitHub credential", "set GITHUB_TOKEN, give the owner a token_env or install the App")
	// ErrNotFound is a 404, which GitHub also answers for what a token may not see.
	ErrNotFound = refuse("not found on GitHub", "check that it exists and that the token can see it")
	// ErrGone means that an issue was deleted or transferred, or that a log has expired.
	ErrGone = refuse("deleted or moved on GitHub", "")
	// ErrArchived means that the repository takes no writes.
	ErrArchived = refuse("the repository is archived", "unarchive it or stop watching it")
	// ErrLabelAbsent means that the label to remove was gone already.
	ErrLabelAbsent = refuse("the label is not there", "")
	// ErrLabelExists means that the label to create is there already.
	ErrLabelExists = refuse("the label exists already", "")
	// ErrPullExists means that the branch has an open pull request already.
	ErrPullExists = refuse("the branch has a pull request already", "")
	// ErrNoCommits means that the branch adds nothing to its base.
	ErrNoCommits = refuse("the branch has no commits that its base lacks", "")
	// ErrNoBase and ErrNoHead mean that a pull request's branch does not exist.
	ErrNoBase = refuse("the base branch does not exist", "")
	ErrNoHead = refuse("the head branch does not exist", "")
	// ErrIssuesOff means that the repository takes no issues.
	ErrIssuesOff = refuse("the repository has issues turned off", "")
	// ErrLocked means that a conversation takes no posts from factory's account.
	ErrLocked = refuse("the conversation is closed to factory's account", "")
	// ErrReviewPending means that the account has a review that it has not submitted.
	ErrReviewPending = refuse("factory's account has an unsubmitted review there, and GitHub allows only one", "")
	// ErrCommitGone means that a force-push took a commit out of the pull request.
	ErrCommitGone = refuse("the commit is no longer part of the pull request", "")
	// ErrUndecodable means that a whole answer arrived, with a field of a type that factory does not expect.
	ErrUndecodable = refuse("factory cannot decode GitHub's answer", "upgrade factory, or report this if it is the latest")
	// ErrUnsupported means that the server's GraphQL schema lacks something that factory asks for.
	ErrUnsupported = refuse("this GitHub server lacks something that factory asks for", "upgrade GitHub Enterprise Server")
	// ErrRetired means that GitHub no longer serves the version of the REST API that factory speaks.
	ErrRetired = refuse("GitHub has retired the version of its API that factory uses", "upgrade factory")
	// ErrNotForApps means that GitHub offers the call to personal tokens only.
	ErrNotForApps = refuse("GitHub does not offer this to an App", "")
	// ErrUnusable means that a URL is not GitHub's, or holds neither an image nor text.
	ErrUnusable = refuse("not a usable attachment", "")
)

// UnavailableError is a fault of GitHub or of the way there: a 5xx, a network
// error, a timeout, or an answer that is cut short or makes no sense.
type UnavailableError struct {
	// Timeout says that the request took too long, so a smaller one may succeed.
	Timeout bool
	// OutcomeUnknown says that a write may have been applied all the same.
	OutcomeUnknown bool
	Err            error
}

func (e *UnavailableError) Error() string {
	if e.OutcomeUnknown {
		return fmt.Sprintf("GitHub is unavailable, and the write may or may not have happened: %v", e.Err)
	}
	return fmt.Sprintf("GitHub is unavailable: %v", e.Err)
}

func (e *UnavailableError) Unwrap() error { return e.Err }

// Limit names a rate limit.
type Limit string

// The rate limits.
const (
	// LimitPrimary is the hourly quota.
	LimitPrimary Limit = "primary"
	// LimitSecondary is GitHub's defence against bursts.
	LimitSecondary Limit = "secondary"
	// LimitPacing is factory's own allowance for writes. Reads may go on.
	LimitPacing Limit = "pacing"
)

// RateLimitError says that the request was not carried out, and when to try again.
type RateLimitError struct {
	Limit Limit
	Until time.Time     // by the hub's clock
	Left  time.Duration // until then, when the request was refused
	// Credential names the one that is limited, as in Quota, if others can go on. Otherwise it is empty.
	Credential string
}

func (e *RateLimitError) Error() string {
	until := e.Until.UTC().Format(time.RFC3339)
	if e.Limit == LimitPacing {
		return "the allowance for writes to GitHub is used up until " + until
	}
	return fmt.Sprintf("GitHub's %s rate limit holds until %s", e.Limit, until)
}

// ForbiddenError says that the credential is valid but may not do this.
type ForbiddenError struct {
	Message string
	// Permissions is what GitHub would accept, such as "issues=write", if it said.
	Permissions string
}

func (e *ForbiddenError) Error() string { return e.Unwrap().Error() }

// Unwrap returns the cause with its remedy.
func (e *ForbiddenError) Unwrap() error {
	remedy := "check the token's permissions"
	if e.Permissions != "" {
		remedy = "grant the token " + e.Permissions
	}
	return work.WithRemedy(fmt.Errorf("GitHub forbids it (%s)", e.Message), remedy)
}

// InvalidError says that GitHub rejected the request itself, usually with 422.
// Sending it again will not help.
type InvalidError struct {
	Messages []string
}

func (e *InvalidError) Error() string {
	return "GitHub rejected the request: " + strings.Join(e.Messages, "; ")
}

// classified marks the errors above.
type classified interface {
	error
	classified()
}

func (refusal) classified()           {}
func (*UnavailableError) classified() {}
func (*RateLimitError) classified()   {}
func (*ForbiddenError) classified()   {}
func (*InvalidError) classified()     {}
