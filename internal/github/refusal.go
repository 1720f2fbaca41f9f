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
