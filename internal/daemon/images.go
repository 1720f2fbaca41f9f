package daemon

import (
	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/config"
)

// agentPrograms returns what has to run in a repository's image. An agent that is not installed is reported by its own run.
func (o Options) agentPrograms(config.RepoSettings) []string {
	program, err := claude.Find(o.Config.Claude.Command)
	if err != nil {
		return nil
	}
	return []string{program}
}
