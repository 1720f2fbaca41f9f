package github

import (
	"context"
	"fmt"
	"slices"
)

// lookupBatch is large because the fields cost GitHub next to nothing.
const lookupBatch = 100

// Named is what a name leads to.
type Named struct {
	ID       int64  `graphql:"databaseId"`
	FullName string `graphql:"nameWithOwner"`
	Archived bool   `graphql:"isArchived"`
}

// LookupAll is Lookup for many names of one owner, at a point for each hundred.
// A name that leads nowhere, or whose answer is faulty, has the zero Named.
func (h *Hub) LookupAll(ctx context.Context, owner string, fullNames []string) ([]Named, error) {
	var all []Named
	for names := range slices.Chunk(fullNames, lookupBatch) {
		repos := convert(names, func(name string) *Client { return h.Repo(0, name) })
		found, faults, err := selectEach[Named](ctx, h.route(owner), repos, variables{})
		if err != nil {
			return nil, readError(fmt.Sprintf("look up %d repositories of %s", len(names), owner), err)
		}
		for i, fault := range faults {
			if fault != nil {
				found[i] = Named{}
			}
			h.masker.Exempt(found[i].FullName)
		}
		all = append(all, found...)
	}
	return all, nil
}
