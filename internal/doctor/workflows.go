package doctor

import (
	"context"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
)

// Settings fetches a repository into a temporary directory, and reads it as a stage would.
func (d *Doctor) Settings(ctx context.Context, hub *github.Hub, info github.Repository) (settings config.RepoSettings, err error) {
	spaces, remove, err := d.scratchSpaces(hub)
	if err != nil {
		return settings, err
	}
	defer remove()
	return spaces.Settings(ctx, d.Config, repoOf(info, info.FullName))
}

// workflows warns of a team's own workflow that cannot run. A built-in one that the config rules out is no fault.
func (e *exam) workflows(settings config.RepoSettings) Verdict {
	var names []string
	for _, offer := range e.Config.Offers(settings) {
		if offer.Refusal == "" {
			names = append(names, offer.Name)
		} else if offer.From == config.RepoFile {
			return warning("the workflow "+offer.Name+" is refused: "+offer.Refusal, "correct "+config.RepoFile+" on the default branch")
		}
	}
	return ok(strings.Join(names, ", "))
}
