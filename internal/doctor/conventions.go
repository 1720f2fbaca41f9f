package doctor

import (
	"fmt"

	"github.com/atelier-works/factory/internal/conventions"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// conventionsOf warns of what no prompt has room for. A file with a scope gets its turn when the work touches that.
func conventionsOf(source workspace.Source) Verdict {
	given, leftOut := conventions.Choose(source.Conventions, nil)
	const remedy = "shorten the conventions, or move parts of them into the directories that they are about"
	for _, file := range leftOut {
		if file.Unread || len(file.Scope) == 0 {
			return warning(work.Code(file.Path)+" does not fit, so the agent is only told its name", remedy)
		}
	}
	for _, file := range given {
		if len(file.Text) > prompt.ConventionBytes {
			return warning(fmt.Sprintf("%s is cut after %d bytes", work.Code(file.Path), prompt.ConventionBytes), remedy)
		}
	}
	skills := source.Skills
	if skills.LeftOut > 0 {
		return warning("there is no room for "+work.Count(skills.LeftOut, "file", "files")+" of the skills", "move large files out of .claude/skills")
	}
	return ok(fmt.Sprintf("%s of conventions, %s and %s", work.Count(len(source.Conventions), "file", "files"),
		work.Count(skills.Skills, "skill", "skills"), work.Count(skills.Subagents, "subagent", "subagents")))
}
