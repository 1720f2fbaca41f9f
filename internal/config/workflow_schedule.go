package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of an issue that factory files, in characters.
const (
	MaxIssueTitle = 256   // GitHub's
	MaxIssueBody  = 60000 // leaves room under GitHub's for the footer and the marker
)

// Chore is a workflow that a schedule starts in one repository.
type Chore struct {
	Repo     string `json:"repo"` // the key of per_repo
	Workflow string `json:"workflow"`
	Cron     Cron   `json:"cron"`
	Title    string `json:"title"`
	Body     string `json:"body"`
}

// Name is that of its schedule. It has no slash, since it stands in paths. No owner
// and no workflow has a dot in its name, so two chores never share one.
func (c Chore) Name() string { return strings.Replace(c.Repo, "/", ".", 1) + "." + c.Workflow }

// Chores lists the scheduled workflows, those whose schedule is off included.
func (c *Config) Chores() (chores []Chore) {
	for repo, overrides := range c.PerRepo {
		for name, w := range overrides.Workflows {
			if w.Schedule != nil {
				chores = append(chores, Chore{Repo: strings.ToLower(repo), Workflow: name, Cron: *w.Schedule, Title: w.Title, Body: w.Body})
			}
		}
	}
	slices.SortFunc(chores, func(a, b Chore) int { return cmp.Compare(a.Name(), b.Name()) })
	return chores
}

// onlySchedules reports whether the entry leaves it to another place to define the workflow.
func (w Workflow) onlySchedules() bool {
	return w.Schedule != nil && w.Steps == nil && w.Label+w.Description+w.Model == ""
}

// scheduling returns the workflow under an entry that only schedules, with that schedule. If there is none, it is the entry.
func (w Workflow) scheduling(under Workflow) Workflow {
	under.Schedule, under.Title, under.Body, under.From = w.Schedule, w.Title, w.Body, cmp.Or(under.From, fromPerRepo)
	return under
}

const undefined = "it has a schedule and no steps: correct its name, or define it in per_repo or in " + RepoFile

// checkSchedules reports what is wrong with the schedules of the workflows that are written under prefix.
func (d *decoder) checkSchedules(written map[string]Workflow, from, prefix string) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		w, key := written[name], join(prefix, name)
		report := func(within, format string, args ...any) {
			d.report(d.lines[join(key, within)], join(key, within), format, args...)
		}
		first := "body"
		if w.Schedule != nil {
			first = "schedule"
		} else if w.Title != "" {
			first = "title"
		}
		switch {
		case w.Schedule == nil && w.Title+w.Body == "":
		case from != fromPerRepo:
			report(first, "a schedule files its issues in one repository: move schedule, title and body to per_repo.OWNER/NAME.workflows.%s", name)
		case w.Schedule == nil:
			report(first, `this is for the issue that a schedule files: add one, like schedule: "0 6 * * 1", or remove it`)
		case w.Title == "":
			report(first, "each firing files an issue, which needs a title: add the key title")
		case utf8.RuneCountInString(w.Title) > MaxIssueTitle:
			report("title", "it is longer than %d characters: move the rest to body", MaxIssueTitle)
		case utf8.RuneCountInString(w.Body) > MaxIssueBody:
			report("body", "it is longer than %d characters: put the rest in a file of the repository, and name that", MaxIssueBody)
		}
	}
}
