package github

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
)

func getViewer(c *call) reply {
	if c.token.installation != nil {
		return c.inaccessible("")
	}
	return ok(c.token.user.profileJSON())
}

func getUser(c *call) reply {
	u := c.s.user(c.params["username"])
	if u == nil {
		return notFound()
	}
	return ok(u.profileJSON())
}

func getRepo(c *call) reply { return ok(c.repoWithPermissions(c.repo)) }

// repoWithPermissions adds what the caller may do, which GitHub does not tell an App.
func (c *call) repoWithPermissions(r *Repo) *repoJSON {
	out, role := r.json(), r.role(c.token.user)
	if c.token.installation != nil {
		role = None
	}
	out.Permissions = role.json()
	return out
}

func listViewerRepos(c *call) reply {
	if c.token.installation != nil {
		return c.inaccessible("")
	}
	ownedOnly := c.query("affiliation") == "owner" || c.query("type") == "owner"
	return c.listRepos(func(r *Repo) bool {
		return r.owner == c.token.user || !ownedOnly && r.grantedRole(c.token.user) > None
	})
}

func listOrgRepos(c *call) reply {
	org := c.s.user(c.params["org"])
	if org == nil || org.kind != kindOrg {
		return notFound()
	}
	return c.listRepos(func(r *Repo) bool { return r.owner == org })
}

func (c *call) visibleRepos(keep func(*Repo) bool) []*Repo {
	return filtered(c.s.repos, func(r *Repo) bool { return keep(r) && c.token.sees(r) })
}

func (c *call) listRepos(keep func(*Repo) bool) reply {
	repos := c.visibleRepos(keep)
	byName := cmp.Or(c.query("sort"), "full_name") == "full_name"
	if byName {
		slices.SortFunc(repos, func(a, b *Repo) int { return strings.Compare(a.fullName(), b.fullName()) })
	}
	if direction := c.query("direction"); direction == "desc" || direction == "" && !byName {
		slices.Reverse(repos)
	}
	return ok(page(c, repos, c.repoWithPermissions))
}

func listCollaborators(c *call) reply {
	if c.token.NoMembers {
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	least := max(Read, map[string]Role{"triage": Triage, "push": Write, "maintain": Maintain, "admin": Admin}[c.query("permission")])
	users := filtered(slices.Collect(maps.Values(c.s.users)), func(u *User) bool { return u.kind == kindUser && c.repo.grantedRole(u) >= least })
	slices.SortFunc(users, func(a, b *User) int { return cmp.Compare(a.ID, b.ID) })
	return ok(page(c, users, func(u *User) collaboratorJSON {
		role := c.repo.role(u)
		return collaboratorJSON{u.json(), role.String(), role.json()}
	}))
}

func getPermission(c *call) reply {
	u := c.s.user(c.params["username"])
	if u == nil || u.kind == kindOrg {
		return refuse(http.StatusNotFound, c.params["username"]+" is not a user")
	}
	role := c.repo.role(u)
	if u.kind == kindBot {
		role = None
	}
	// The permission field predates two of the roles and rounds them down.
	permission := role
	if role == Triage || role == Maintain {
		permission--
	}
	return ok(permissionJSON{permission.String(), role.String(), collaboratorJSON{u.json(), role.String(), role.json()}})
}

func listLabels(c *call) reply { return ok(page(c, c.repo.labels, (*label).json)) }

func createLabel(c *call) reply {
	var in struct{ Name, Color, Description string }
	if json.Unmarshal(c.body, &in) != nil {
		return badJSON()
	}
	if p := cmp.Or(checkText("Label", "name", in.Name, 1, 50), checkText("Label", "description", in.Description, 0, 100)); p != nil {
		return invalid(p)
	}
	color := cmp.Or(in.Color, "ededed")
	if len(color) != 6 || strings.Trim(color, "0123456789abcdefABCDEF") != "" {
		return invalid(&problem{Resource: "Label", Field: "color", Code: "invalid"})
	}
	if findLabel(c.repo.labels, in.Name) != nil {
		return invalid(&problem{Resource: "Label", Field: "name", Code: "already_exists"})
	}
	l := c.repo.ensureLabel(in.Name)
	l.color, l.description = color, in.Description
	return created(l.json())
}
