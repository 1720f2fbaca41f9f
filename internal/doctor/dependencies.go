package doctor

import "strings"

// dependencyUpdates finds settings with which dependency_updates is on and yet does nothing.
func (e *exam) dependencyUpdates() Verdict {
	authors, schedules := e.Config.DependencyUpdates.Authors, e.Config.Schedules
	switch {
	case len(authors) == 0:
		return warning("dependency_updates.authors names nobody", "list a bot, such as dependabot[bot]")
	case schedules.PollPRs.Off():
		return warning("schedules.poll_prs is off, so no dependency update is reviewed", "turn it on")
	case schedules.WatchCI.Off():
		return warning("schedules.watch_ci is off, so no dependency update is repaired or reported ready", "turn it on")
	}
	for _, author := range authors {
		if !strings.HasSuffix(strings.ToLower(author), "[bot]") {
			return warning(author+" is a user's login, and only a GitHub App's pull requests count as dependency updates",
				"write "+author+"[bot] in dependency_updates.authors if it is an App, or else label its pull requests")
		}
	}
	return ok("the pull requests of " + strings.Join(authors, ", ") + " are looked after")
}
