package doctor

import (
	"context"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/github"
)

// commands tries what obeying a comment reads beyond the issues themselves.
func (e *exam) commands(ctx context.Context, client *github.Client) Verdict {
	if !e.Config.GitHub.Commands {
		return ok("off; set github.commands to have comments obeyed")
	}
	self, err := client.Self(ctx)
	if err == nil {
		_, err = client.Permission(ctx, self.Login)
	}
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	return ok("can tell who may give one; reactions and refusals need write access to issues and pull requests")
}

// webhook compares the events that the repository's webhook sends with those that factory takes.
func (e *exam) webhook(ctx context.Context, client *github.Client) Verdict {
	hooks, err := client.Hooks(ctx)
	if err != nil && !github.Denied(err) {
		return failedWith(err, retryGitHub)
	}
	at := slices.IndexFunc(hooks, func(hook github.Hook) bool { return hook.Active && strings.HasSuffix(hook.URL, "/webhooks/github") })
	if at < 0 {
		return ok("the token sees no active one in the repository; wherever it is, it should send " + strings.Join(github.Hook{}.Lacks(), ", "))
	}
	if lacking := hooks[at].Lacks(); len(lacking) > 0 {
		return warning("it does not send "+strings.Join(lacking, ", ")+", so those wait for a poll", "add the events under Settings, Webhooks")
	}
	return ok("it sends every event that factory takes")
}
