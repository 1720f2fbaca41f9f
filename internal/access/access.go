// Package access says who is trusted.
package access

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
)

// askedSingly is how many people are asked about before the list of all writers is the cheaper way.
const askedSingly = 8

// Checker answers for one repository at one moment. It remembers what GitHub
// said, so it should not outlive the step that made it.
type Checker struct {
	config  *config.Config
	repo    *github.Client
	known   map[string]bool
	writers map[string]bool // nil until they are listed, and if they cannot be
}

// In returns a Checker for a repository.
func In(repo *github.Client, cfg *config.Config) *Checker {
	return &Checker{config: cfg, repo: repo, known: map[string]bool{}}
}

// Authorised reports whether a user may start work, decide on it and instruct
// the agent: a person with write access, who is in allowed_users if that is
// set, or a bot in allowed_bots.
func (c *Checker) Authorised(ctx context.Context, user github.User) (bool, error) {
	switch {
	case user.IsZero():
		return false, nil
	case user.Bot: // GitHub reports no permission for an App
		return listed(c.config.AllowedBots, user.Login), nil
	case !Allowed(c.config, user.Login):
		return false, nil
	}
	if authorised, asked := c.known[user.Login]; asked {
		return authorised, nil
	}
	if len(c.known) == askedSingly {
		if err := c.listWriters(ctx); err != nil {
			return false, err
		}
	}
	// The list only rules people out. Trust is always given by GitHub's word on that one person.
	if c.writers != nil && !c.writers[user.Login] {
		c.known[user.Login] = false
		return false, nil
	}
	permission, err := c.repo.Permission(ctx, user.Login)
	if err != nil {
		return false, err
	}
	c.known[user.Login] = permission.Write
	return permission.Write, nil
}

// listWriters reads the list of all who may write. It does not use a list that GitHub denies, or
// that lacks someone who is known to be a writer, since that would lock out a maintainer.
func (c *Checker) listWriters(ctx context.Context) error {
	logins, err := c.repo.Writers(ctx)
	if github.Denied(err) {
		return nil
	}
	if err != nil || len(logins) == 0 {
		return err
	}
	writers := map[string]bool{}
	for _, login := range logins {
		writers[login] = true
	}
	for login, writes := range c.known {
		if writes && !writers[login] {
			return nil
		}
	}
	c.writers = writers
	return nil
}

// Allowed reports whether allowed_users is empty or names a person.
func Allowed(cfg *config.Config, login string) bool {
	return len(cfg.AllowedUsers) == 0 || listed(cfg.AllowedUsers, login)
}

func listed(logins []string, login string) bool {
	bare := func(login string) string { return strings.TrimSuffix(strings.ToLower(login), "[bot]") }
	return slices.ContainsFunc(logins, func(entry string) bool { return bare(entry) == bare(login) })
}

// OutsidersEdit finds an edit of an issue, at or after a time, by someone who is not authorised.
func (c *Checker) OutsidersEdit(ctx context.Context, issue github.Issue, since time.Time) (editor github.User, found bool, err error) {
	edits, err := c.repo.Edits(ctx, issue.Number)
	if err != nil {
		return editor, false, err
	}
	for _, edit := range withoutFirstVersion(edits, issue) {
		if edit.At.Before(since) { // an edit in the same second may have come later, so it counts
			continue
		}
		if authorised, err := c.Authorised(ctx, edit.Editor); err != nil || !authorised {
			return edit.Editor, true, err
		}
	}
	return editor, false, nil
}

// withoutFirstVersion drops the entry that GitHub adds for the original of an edited body.
func withoutFirstVersion(edits []github.Edit, issue github.Issue) []github.Edit {
	ofBody := func(edit github.Edit) bool { return !edit.Title }
	first := slices.IndexFunc(edits, ofBody)
	if first >= 0 && edits[first].At.Equal(issue.CreatedAt) && edits[first].Editor.Login == issue.Author.Login &&
		slices.ContainsFunc(edits[first+1:], ofBody) {
		return slices.Delete(edits, first, first+1)
	}
	return edits
}

// UpdatesDependencies reports whether a user is a bot whose pull requests are looked after. That gives its words no weight.
func UpdatesDependencies(cfg *config.Config, user github.User) bool {
	return cfg.DependencyUpdates.Enabled && user.Bot && listed(cfg.DependencyUpdates.Authors, user.Login)
}

// IsDependencyUpdate reports whether such a bot opened a pull request, from a branch of the repository itself.
func IsDependencyUpdate(cfg *config.Config, pull github.Pull) bool {
	return UpdatesDependencies(cfg, pull.Author) && !pull.Fork
}
