package github

import "errors"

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
