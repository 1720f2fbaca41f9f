// Package conventions finds what a repository tells coding agents, wherever Claude Code
// or the AGENTS.md convention would look. It reads a commit and never a working tree,
// since the code under review must not instruct its reviewer.
package conventions

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
)

// Commit is the files of a commit, as they appear through the symlinks that stay inside it.
type Commit struct {
	mirror *gitwt.Mirror
	files  map[string]gitwt.Blob
	paths  []string // sorted
}

// At lists a commit.
func At(ctx context.Context, mirror *gitwt.Mirror, sha string) (*Commit, error) {
	blobs, err := mirror.Blobs(ctx, sha)
	if err != nil {
		return nil, err
	}
	c := &Commit{mirror: mirror, files: map[string]gitwt.Blob{}}
	var links []gitwt.Blob
	for _, blob := range blobs {
		if blob.IsSymlink {
			links = append(links, blob)
		} else {
			c.files[blob.Path] = blob
		}
	}
	targets, err := c.contents(ctx, links)
	if err != nil {
		return nil, err
	}
	for range 2 { // a link may lead to a link
		for _, link := range links {
			c.follow(link.Path, resolve(link.Path, string(targets[link.ID])))
		}
	}
	c.paths = slices.Sorted(maps.Keys(c.files))
	return c, nil
}

// follow adds the file that a link leads to. It follows a link to a directory only
// hasPart .claude, whose skills are often shared with other agents that way.
func (c *Commit) follow(link, target string) {
	if blob, isFile := c.files[target]; isFile {
		c.files[link] = blob
	} else if hasPart(link, ".claude") {
		for name, blob := range maps.Clone(c.files) {
			if rest, inside := strings.CutPrefix(name, target+"/"); inside {
				c.files[link+"/"+rest] = blob
			}
		}
	}
}

// contents returns the content of each blob, by id.
func (c *Commit) contents(ctx context.Context, blobs []gitwt.Blob) (map[string][]byte, error) {
	ids := make([]string, len(blobs))
	for i, blob := range blobs {
		ids[i] = blob.ID
	}
	return c.mirror.ReadBlobs(ctx, ids)
}

// resolve returns the path of a target that the file from names. A target outside the repository matches no file.
func resolve(from, target string) string {
	if path.IsAbs(target) {
		return target
	}
	return path.Join(path.Dir(from), target)
}

// hasPart reports whether one of the parts of a path is part.
func hasPart(name, part string) bool { return strings.Contains("/"+name+"/", "/"+part+"/") }
