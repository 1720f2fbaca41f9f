package github

// hookJSON is a webhook. The simulator delivers nothing to it.
type hookJSON struct {
	stamps
	ID     int64    `json:"id"`
	Type   string   `json:"type"`
	Name   string   `json:"name"`
	Active bool     `json:"active"`
	Events []string `json:"events"`
	Config struct {
		URL string `json:"url"`
	} `json:"config"`
	URL          link `json:"url"`
	TestURL      link `json:"test_url"`
	PingURL      link `json:"ping_url"`
	LastResponse struct {
		Code    *int    `json:"code"`
		Status  *string `json:"status"`
		Message *string `json:"message"`
	} `json:"last_response"`
}

// AddHook adds a webhook to the repository's list.
func (r *Repo) AddHook(url string, events ...string) {
	defer r.s.lock()()
	hook := hookJSON{stamps: stamps{r.s.now(), r.s.now()}, ID: r.s.nextID(), Type: "Repository", Name: "web", Active: true, Events: events}
	hook.Config.URL = url
	r.hooks = append(r.hooks, hook)
}

func listHooks(c *call) reply {
	if c.token.role(c.repo) < Admin {
		return notFound()
	}
	return ok(page(c, c.repo.hooks, func(hook hookJSON) hookJSON { return hook }))
}
