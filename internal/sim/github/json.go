package github

import (
	"fmt"
	"time"
)

// The json files hold REST's replies. They share nothing with factory's client,
// so that the simulator stays a check of it. A type whose name ends in Padding
// holds what GitHub's description requires and the simulator does not model.

// null is a field that is always null.
type null *struct{}

// none is a list that is always empty.
type none [0]struct{}

// link is an address that no client follows.
type link struct{}

func (link) MarshalText() ([]byte, error) {
	return []byte("https://github.invalid/an/address/that/is/not/simulated"), nil
}

// href is a link in the form that _links has.
type href struct {
	Href link `json:"href"`
}

// orNull turns a zero value into JSON's null.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// entity is what nearly every object begins with.
type entity struct {
	ID      int64  `json:"id"`
	NodeID  string `json:"node_id"`
	URL     link   `json:"url"`
	HTMLURL string `json:"html_url,omitempty"`
}

func newEntity(prefix string, id int64, page string) entity {
	return entity{ID: id, NodeID: nodeID(prefix, id), HTMLURL: page}
}

func nodeID(prefix string, id int64) string { return fmt.Sprintf("%s_%d", prefix, id) }

type stamps struct {
	Created time.Time `json:"created_at"`
	Updated time.Time `json:"updated_at"`
}

// total is embedded beside a page of a list.
type total struct {
	Count int `json:"total_count"`
}
