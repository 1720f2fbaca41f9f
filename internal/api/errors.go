package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// ErrorBody is the reply to a request that failed.
type ErrorBody struct {
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

type problem struct {
	status  int
	code    string
	message string
}

func (p *problem) Error() string { return p.message }

func invalid(field, why string) error {
	return &problem{http.StatusBadRequest, "invalid", field + ": " + why}
}

func (a *API) fail(w http.ResponseWriter, err error) {
	p := a.problemOf(err)
	var body ErrorBody
	body.Error.Code, body.Error.Message = p.code, a.Masker.Mask(p.message)
	reply(w, p.status, body)
}

func (a *API) problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if refusal, ok := errors.AsType[*work.Refusal](err); ok {
		if refusal.Code == "invalid" {
			return &problem{http.StatusBadRequest, refusal.Code, refusal.Error()}
		}
		return &problem{http.StatusConflict, refusal.Code, refusal.Error()}
	}
	_, rateLimited := errors.AsType[*github.RateLimitError](err)
	switch {
	case github.Unavailable(err) || rateLimited || errors.Is(err, github.ErrTokenRefused) || errors.Is(err, approval.ErrUnverified):
		return &problem{http.StatusServiceUnavailable, "github_unavailable", err.Error()}
	case db.Unavailable(err) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled):
		return &problem{http.StatusServiceUnavailable, "unavailable", "the database did not answer; try again"}
	}
	a.Log.Error("An API request failed", "error", err)
	return &problem{http.StatusInternalServerError, "internal", err.Error()}
}
