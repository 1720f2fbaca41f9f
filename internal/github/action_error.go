package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// readError names the action that err ended. It returns nil for nil.
func readError(action string, err error) error { return actionError(action, err, false) }

// writeError is readError for a request that changes something.
func writeError(action string, err error) error { return actionError(action, err, true) }

func actionError(action string, err error, write bool) error {
	if err == nil {
		return nil
	}
	err = work.WithoutURL(err)
	_, known := errors.AsType[classified](err)
	switch {
	case known:
	case hasWrongType(err):
		err = fmt.Errorf("%w (%s)", ErrUndecodable, err.Error())
	case write || !errors.Is(err, context.Canceled): // a read that its caller gave up says nothing about GitHub
		err = unavailable(err, write)
	}
	return fmt.Errorf("%s: %w", action, err)
}

// hasWrongType reports whether one value of an answer could not be decoded, which waiting will not mend.
// An answer that has the wrong shape as a whole is more likely a proxy's.
func hasWrongType(err error) bool {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok && (mismatch.Field != "" || mismatch.Value != "object" && mismatch.Value != "array") || is[*time.ParseError](err)
}

func unavailable(err error, write bool) *UnavailableError {
	var slow interface{ Timeout() bool }
	return &UnavailableError{Timeout: errors.As(err, &slow) && slow.Timeout(), OutcomeUnknown: write, Err: err}
}

// errIncomplete is for an answer that is well formed but incomplete.
var errIncomplete = errors.New("the answer lacks what was asked for")

// requireComplete returns err if there is one, and otherwise errIncomplete for an answer that is not complete.
func requireComplete(complete bool, err error) error {
	if err == nil && !complete {
		return errIncomplete
	}
	return err
}
