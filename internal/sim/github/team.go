package github

import (
	"net/http"
	"slices"
	"strings"
)

type team struct {
	slug  string
	repos []*Repo
}

// AddTeam creates a team of the organisation, with access to some repositories.
func (u *User) AddTeam(slug string, repos ...*Repo) {
	defer u.s.lock()()
	u.teams = append(u.teams, &team{slug: slug, repos: repos})
}

func (u *User) team(slug string) *team {
	return find(u.teams, func(t *team) bool { return strings.EqualFold(t.slug, slug) })
}

func (t *team) reaches(r *Repo) bool { return t != nil && slices.Contains(t.repos, r) }

// getTeamRepo answers 404 alike for a team that does not exist and for one without access.
func getTeamRepo(c *call) reply {
	if c.s.user(c.params["org"]) != c.repo.owner || !c.repo.owner.team(c.params["team_slug"]).reaches(c.repo) {
		return notFound()
	}
	return reply{status: http.StatusNoContent}
}
