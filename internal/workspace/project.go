package workspace

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/conventions"
	"github.com/atelier-works/factory/internal/prompt"
)

// Project is the source as a prompt tells it. The conventions for the paths that
// the work is known to touch go before those for other parts of the repository.
func (s Source) Project(cfg *config.Config, touched ...string) prompt.Project {
	files := s.Conventions
	if s.RootConventions != "" {
		files = []conventions.File{{Path: "CLAUDE.md and AGENTS.md", Text: s.RootConventions}}
	}
	scope := func(file conventions.File) string {
		return cmp.Or(strings.Join(file.Scope, ", "), "the whole repository")
	}
	project := prompt.Project{Instructions: prompt.Text(s.Settings.Instructions), Language: cfg.Language}
	given, leftOut := conventions.Choose(files, touched)
	for _, file := range given {
		project.Conventions = append(project.Conventions, prompt.Convention{
			Path: prompt.Text(file.Path), Scope: prompt.Text(scope(file)), Text: prompt.Text(file.Text),
		})
	}
	for _, file := range leftOut {
		project.LeftOut += prompt.Text(fmt.Sprintf("%s, for %s\n", file.Path, scope(file)))
	}
	return project
}
