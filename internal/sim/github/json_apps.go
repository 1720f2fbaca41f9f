package github

import "time"

type installationJSON struct {
	installationPadding
	ID      int64  `json:"id"`
	AppID   int64  `json:"app_id"`
	AppSlug string `json:"app_slug"`
	Account struct {
		*userJSON
		enterprisePadding
	} `json:"account"`
	TargetID    int64      `json:"target_id"`
	TargetType  string     `json:"target_type"`
	Selection   string     `json:"repository_selection"`
	Permissions grantsJSON `json:"permissions"`
}

func (in *installation) json() installationJSON {
	out := installationJSON{
		ID: in.id, AppID: in.app.ID, AppSlug: in.app.slug,
		TargetID: in.owner.ID, TargetType: in.owner.kind, Selection: "all", Permissions: in.app.grantsJSON(),
	}
	out.Account.userJSON = in.owner.json()
	return out
}

type installationTokenJSON struct {
	Token       string     `json:"token"`
	Expires     time.Time  `json:"expires_at"`
	Permissions grantsJSON `json:"permissions"`
}

// grantsJSON has "read" or "write" for each thing that an App may use.
type grantsJSON struct {
	Metadata string `json:"metadata"`
	Statuses string `json:"statuses,omitempty"`
	Contents string `json:"contents"`
	Issues   string `json:"issues"`
	Pulls    string `json:"pull_requests"`
	Checks   string `json:"checks,omitempty"`
	Actions  string `json:"actions,omitempty"`
}

func (a *App) grantsJSON() grantsJSON {
	level := "write"
	if a.limits.ReadOnly {
		level = "read"
	}
	out := grantsJSON{Metadata: "read", Contents: level, Issues: level, Pulls: level}
	if !a.limits.NoStatuses {
		out.Statuses = "read"
	}
	if !a.limits.NoChecks {
		out.Checks = "read"
	}
	if !a.limits.NoActions {
		out.Actions = level
	}
	return out
}
