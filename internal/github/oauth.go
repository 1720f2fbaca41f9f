package github

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// OAuthApp is the application through which people sign in.
type OAuthApp struct {
	ClientID     string
	ClientSecret secret.Value
	Callback     string
}

// SignInURL is where a person proves who they are. It asks for no scope.
func (h *Hub) SignInURL(app OAuthApp, state, verifier string) string {
	challenge := sha256.Sum256([]byte(verifier))
	return h.web.String() + "/login/oauth/authorize?" + url.Values{
		"client_id": {app.ClientID}, "redirect_uri": {app.Callback}, "state": {state},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])}, "code_challenge_method": {"S256"},
	}.Encode()
}

// SignedInUser says whom GitHub gave a code to. Their token serves this one question and is dropped.
func (h *Hub) SignedInUser(ctx context.Context, app OAuthApp, code, verifier string) (User, error) {
	form := url.Values{
		"client_id": {app.ClientID}, "client_secret": {app.ClientSecret.Reveal()}, "redirect_uri": {app.Callback},
		"code": {code}, "code_verifier": {verifier},
	}
	grant, err := h.askOAuth(ctx, http.MethodPost, h.web.String()+"/login/oauth/access_token", form, "")
	if err == nil && grant.Token == "" {
		err = errors.New("GitHub answered " + grant.Error)
	}
	if err != nil {
		return User{}, fmt.Errorf("redeem the sign-in code: %w", err)
	}
	user, err := h.askOAuth(ctx, http.MethodGet, h.api.String()+"user", nil, grant.Token)
	if err := requireComplete(user.Login != "", err); err != nil {
		return User{}, fmt.Errorf("ask who signed in: %w", err)
	}
	return User{ID: user.ID, Login: user.Login}, nil
}

// oauthReply holds what is read of a grant and of a user.
type oauthReply struct {
	Token string `json:"access_token"`
	Error string `json:"error"`
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

// askOAuth goes around the Hub's cache and credentials, which are factory's own.
func (h *Hub) askOAuth(ctx context.Context, method, address string, form url.Values, token string) (reply oauthReply, err error) {
	ctx, cancel := context.WithTimeout(ctx, h.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(form.Encode()))
	if err != nil {
		return reply, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", userAgent)
	if token == "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := h.network.RoundTrip(request) // follows no redirect
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply, errors.New("GitHub answered " + response.Status)
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&reply)
	return reply, err
}
