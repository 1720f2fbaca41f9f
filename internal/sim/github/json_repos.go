package github

import "net/url"

type userJSON struct {
	entity
	userPadding
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (u *User) json() *userJSON {
	if u == nil {
		return nil
	}
	if u.deleted {
		u = &User{ID: 10137, Login: "ghost", s: u.s, kind: kindUser}
	}
	return &userJSON{entity: newEntity("U", u.ID, u.s.URL+"/"+url.PathEscape(u.Login)), Login: u.Login, Type: u.kind}
}

type profileJSON struct {
	*userJSON
	profilePadding
	View string `json:"user_view_type"`
}

func (u *User) profileJSON() profileJSON { return profileJSON{userJSON: u.json(), View: "public"} }

type roleJSON struct {
	Pull     bool `json:"pull"`
	Triage   bool `json:"triage"`
	Push     bool `json:"push"`
	Maintain bool `json:"maintain"`
	Admin    bool `json:"admin"`
}

func (r Role) json() *roleJSON {
	return &roleJSON{Pull: r >= Read, Triage: r >= Triage, Push: r >= Write, Maintain: r >= Maintain, Admin: r >= Admin}
}

type collaboratorJSON struct {
	*userJSON
	Role        string    `json:"role_name"`
	Permissions *roleJSON `json:"permissions"`
}

type permissionJSON struct {
	Permission string           `json:"permission"`
	Role       string           `json:"role_name"`
	User       collaboratorJSON `json:"user"`
}

type repoJSON struct {
	entity
	stamps
	repoPadding
	Name          string    `json:"name"`
	FullName      string    `json:"full_name"`
	Owner         *userJSON `json:"owner"`
	Private       bool      `json:"private"`
	Fork          bool      `json:"fork"`
	Archived      bool      `json:"archived"`
	HasIssues     bool      `json:"has_issues"`
	DefaultBranch string    `json:"default_branch"`
	Permissions   *roleJSON `json:"permissions,omitempty"`
	// Properties has one of each kind that an organisation can define.
	Properties struct {
		Text  string   `json:"tier"`
		List  []string `json:"platforms"`
		Unset null     `json:"steward"`
	} `json:"custom_properties"`
}

func (r *Repo) json() *repoJSON {
	out := &repoJSON{
		entity: newEntity("R", r.ID, r.htmlURL()), stamps: stamps{r.created, r.created},
		Name: r.name, FullName: r.fullName(), Owner: r.owner.json(), Private: r.opts.Private, Fork: r.parent != nil,
		Archived: r.archived, HasIssues: !r.opts.NoIssues, DefaultBranch: r.opts.DefaultBranch,
	}
	out.Properties.Text, out.Properties.List = "gold", []string{"linux", "macos"}
	return out
}

type labelJSON struct {
	entity
	labelPadding
	Name        string `json:"name"`
	Color       string `json:"color"`
	Description string `json:"description"`
}

func (l *label) json() labelJSON {
	return labelJSON{entity: newEntity("LA", l.id, ""), Name: l.name, Color: l.color, Description: l.description}
}
