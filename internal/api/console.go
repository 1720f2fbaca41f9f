package api

import (
	"context"
	"net/http"
	"time"
)

// Console is what the console routes work with.
type Console struct {
	SignInLink func(ctx context.Context, name string) (url string, expiresAt time.Time, err error)
}

// SignInLink signs one browser in to the Console as an operator.
type SignInLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a *API) consoleRoutes() {
	route(a, http.MethodPost, "/sign-in-links", "Make a one-time sign-in link to the Console", a.makeSignInLink)
}

func (a *API) makeSignInLink(r *request, _ none) (link SignInLink, err error) {
	link.URL, link.ExpiresAt, err = a.Console.SignInLink(r.Context(), r.actor())
	return link, err
}
