package work

import (
	"errors"
	"net/url"
	"strings"
)

// remedied is an error together with what a person can do about it.
type remedied struct {
	cause  error
	remedy string
}

func (r *remedied) Error() string { return r.cause.Error() + "; " + r.remedy }

func (r *remedied) Unwrap() error { return r.cause }

// WithRemedy returns an error that reads "cause; remedy", and from which CauseAndRemedy gets both back.
func WithRemedy(cause error, remedy string) error {
	if remedy == "" {
		return cause
	}
	return &remedied{cause, remedy}
}

// CauseAndRemedy is for a surface that shows the two apart. The cause keeps
// whatever was wrapped around it, and the remedy is empty if err has none.
func CauseAndRemedy(err error) (cause, remedy string) {
	r, ok := errors.AsType[*remedied](err)
	if !ok {
		return err.Error(), ""
	}
	return strings.Replace(err.Error(), r.Error(), r.cause.Error(), 1), r.remedy
}

// WithoutURL strips an HTTP client's error of the address, which may hold a secret or a signature.
func WithoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
