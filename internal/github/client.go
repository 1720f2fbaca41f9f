package github

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Client reaches one repository. It is safe for concurrent use.
type Client struct {
	hub         *Hub
	id          int64
	owner, name string
}

// Repo returns the client of a repository, without sending a request. The id,
// from Lookup or a listing, says which repository it is. The name, which may be
// out of date, chooses the token and appears in errors.
func (h *Hub) Repo(id int64, fullName string) *Client {
	h.masker.Exempt(fullName)
	owner, name, _ := strings.Cut(fullName, "/")
	return &Client{hub: h, id: id, owner: owner, name: name}
}

// Of is Repo for a repository that factory has stored.
func (h *Hub) Of(repo work.Repo) *Client { return h.Repo(repo.ID, repo.Name) }

// ID returns the repository's numeric id.
func (c *Client) ID() int64 { return c.id }

// FullName returns the name that the client was asked for by.
func (c *Client) FullName() string { return c.owner + "/" + c.name }

func (c *Client) ref(number int) string { return fmt.Sprintf("%s#%d", c.FullName(), number) }

// lastKnownName is for GraphQL, which finds repositories by name.
func (c *Client) lastKnownName() (owner, name string) {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	owner, name, _ = strings.Cut(cmp.Or(c.hub.renamed[c.id], c.FullName()), "/")
	return owner, name
}

func (c *Client) noteName(fullName string) {
	c.hub.mu.Lock()
	defer c.hub.mu.Unlock()
	if fullName == c.FullName() {
		delete(c.hub.renamed, c.id)
	} else {
		c.hub.renamed[c.id] = fullName
	}
}
