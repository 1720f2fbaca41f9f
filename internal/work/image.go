package work

import (
	"fmt"
	"strings"
)

// Image is a container image that is pinned. The zero Image stands for the host's own tools.
type Image struct {
	Name   string `json:"name" jsonschema:"As the repository's settings have it."`
	Digest string `json:"digest" jsonschema:"What that name stood for when the item began."`
}

// String gives the name and the start of the digest.
func (i Image) String() string {
	name, _, _ := strings.Cut(i.Name, "@")
	return fmt.Sprintf("%s (%.19s)", name, i.Digest)
}
