package api

import (
	"net/http"
	"time"
)

// SignInLink signs one browser in to the Console as an operator.
type SignInLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

func (a *API) consoleRoutes() {
	route(a, http.MethodPost, "/sign-in-links", "Make a one-time sign-in link to the Console", a.makeSignInLink)
}

func (a *API) makeSignInLink(r *request, _ none) (link SignInLink, err error) {
	link.URL, link.ExpiresAt, err = a.SignInLink(r.Context(), r.actor())
	return link, err
}
