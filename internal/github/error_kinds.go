package github

import (
	"errors"
	"strings"
)

// Forbidden reports whether the token lacks a permission.
func Forbidden(err error) bool { return is[*ForbiddenError](err) }

// Invalid reports whether GitHub refused what was sent.
func Invalid(err error) bool { return is[*InvalidError](err) }

// Unavailable reports whether GitHub failed or did not answer.
func Unavailable(err error) bool { return is[*UnavailableError](err) }

// Denied reports whether what was asked for is out of the token's reach, or is not there.
func Denied(err error) bool {
	return Forbidden(err) || errors.Is(err, ErrNotFound) || errors.Is(err, ErrGone)
}

// Incompatible reports whether factory and the server do not understand each other about one request.
func Incompatible(err error) bool {
	return errors.Is(err, ErrUndecodable) || errors.Is(err, ErrUnsupported)
}

// MayHaveHappened reports whether a write that ended in err may have been applied all the same.
func MayHaveHappened(err error) bool {
	fault, ok := errors.AsType[*UnavailableError](err)
	return ok && fault.OutcomeUnknown || errors.Is(err, ErrUndecodable)
}

// TimedOut reports whether a request took too long, so that a smaller one may succeed.
func TimedOut(err error) bool {
	fault, ok := errors.AsType[*UnavailableError](err)
	return ok && fault.Timeout
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// rejectedFor reports whether err is an InvalidError that holds the lower-case phrase.
func rejectedFor(err error, phrase string) bool {
	invalid, ok := errors.AsType[*InvalidError](err)
	return ok && mentions(invalid.Error(), phrase)
}

func mentions(text, phrase string) bool { return strings.Contains(strings.ToLower(text), phrase) }
