package image

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"

	answers "github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/atelier-works/factory/internal/work"
)

// Error is why an image cannot be used until a person acts.
type Error struct {
	Image  string
	Code   string
	Cause  string // completes "The image NAME"
	Remedy string // an order, without a full stop
	Output string // of a program that failed in it
}

func (e *Error) Error() string { return fmt.Sprintf("The image %s %s.", work.Code(e.Image), e.Cause) }

// Unwrap returns the stop that follows for an item. Its retry has to read the settings again.
func (e *Error) Unwrap() error {
	message := e.Error()
	if e.Output != "" {
		message += "\n\n" + work.Indented(e.Output, 10)
	}
	return work.NewStop(work.NeedsHuman, work.Afresh, e.Code, message, e.Remedy+", then run `factory retry {id}`.")
}

func notAllowed(cause, host string) *Error {
	return &Error{
		Code: "image_not_allowed", Cause: cause,
		Remedy: "Correct `image`, or add " + work.Code(host) + " to `sandbox.allow_hosts` and restart factory",
	}
}

func tooLarge(limit int64) *Error {
	return &Error{
		Code: "image_too_large", Cause: "takes more than " + work.Disk.Amount(limit) + ", which is `sandbox.cache_size`",
		Remedy: "Name a smaller image or raise `sandbox.cache_size`",
	}
}

func otherPlatform() *Error {
	return &Error{Code: "image_unusable", Cause: "is not built for " + hostPlatform().String(), Remedy: "Name an image that is"}
}

func leavesRoot(entry string) *Error {
	return &Error{
		Code: "image_unsafe", Cause: "has a layer whose entry " + work.Code(work.Printable(entry)) + " leads out of the image",
		Remedy: "Rebuild it without that entry, or name another image",
	}
}

// explain decides what follows from the error of a pull.
func explain(ctx context.Context, image string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if work.ShortageIn(err) != nil {
		return err
	}
	lasting := lastingFault(err)
	if lasting == nil {
		return &work.Stalled{For: "the image " + image, Err: fmt.Errorf("pull %s: %w", image, err)}
	}
	named := *lasting
	named.Image = image
	return &named
}

// lastingFault is nil for what may pass by itself.
func lastingFault(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if answer, ok := errors.AsType[*answers.Error](err); ok {
		return refusal(answer.StatusCode)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return &Error{
			Code: "image_refused", Cause: "is on a registry whose certificate this host does not trust",
			Remedy: "Mend the certificate, or add its authority to the host's and restart factory",
		}
	}
	if _, down := errors.AsType[*outage](err); down || errors.Is(err, work.ErrOverdue) || errors.Is(err, context.Canceled) {
		return nil
	}
	return &Error{
		Code: "image_unusable", Cause: "cannot be pulled: " + work.Code(work.Printable(err.Error())),
		Remedy: "See whether `docker pull` takes it, and mend it or name another image",
	}
}

// refusal goes by the status alone. What a registry writes beside it may repeat a credential.
func refusal(status int) *Error {
	switch {
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		return nil
	case status == http.StatusNotFound:
		return &Error{Code: "image_missing", Cause: "is not in its registry", Remedy: "Correct `image` or push that image"}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &Error{
			Code: "image_refused", Cause: "does not exist, or its registry refuses factory's credential",
			Remedy: "Correct `image` or run `docker login` as factory's user",
		}
	}
	return &Error{Code: "image_refused", Cause: fmt.Sprintf("was refused by its registry, with status %d", status), Remedy: "Correct `image`"}
}
