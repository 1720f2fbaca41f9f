package config

import (
	"context"
	"net/url"
	"os/exec"
	"time"

	"github.com/atelier-works/factory/internal/secret"
)

// GHToken asks the GitHub CLI for its token for the server at githubURL. It
// returns the zero Value when gh is not installed or not signed in there.
func GHToken(ctx context.Context, githubURL string) secret.Value {
	address, err := url.Parse(githubURL)
	if err != nil {
		return secret.Value{}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second) // a locked keyring never answers
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname", address.Host)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return secret.Value{}
	}
	return secret.New(string(out))
}
