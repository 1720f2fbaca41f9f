package inspect

import (
	"context"
	"regexp"
	"slices"

	"github.com/atelier-works/factory/internal/gitwt"
)

const (
	// maxLFSPointer is the size from which Git LFS takes a file for content.
	maxLFSPointer = 1024
	lfsPointer    = `^version https://(git-lfs|hawser)\.github\.com/spec/v1\r?\n(ext-\S+ \S+\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`
)

// contentForLFS finds the files that hold content where the commit's attributes call for a pointer.
func contentForLFS(ctx context.Context, mirror *gitwt.Mirror, sha string, written []gitwt.Blob) ([]Finding, error) {
	var paths []string
	for _, blob := range written {
		if blob.Size > 0 && !blob.IsSymlink { // Git LFS leaves both as they are
			paths = append(paths, blob.Path)
		}
	}
	filters, err := mirror.Attribute(ctx, sha, "filter", paths)
	if err != nil {
		return nil, err
	}
	tracked := slices.DeleteFunc(slices.Clone(written), func(blob gitwt.Blob) bool { return filters[blob.Path] != "lfs" })
	var small []string
	for _, blob := range tracked {
		if blob.Size < maxLFSPointer {
			small = append(small, blob.ID)
		}
	}
	contents, err := mirror.ReadBlobs(ctx, small)
	if err != nil {
		return nil, err
	}
	pointer := regexp.MustCompile(lfsPointer)
	var found []Finding
	for _, blob := range tracked {
		if !pointer.Match(contents[blob.ID]) {
			detail := "a file that belongs in Git LFS, to which factory cannot upload; " +
				"undo your change to it, and say in your summary what a person has to add"
			found = append(found, Finding{Path: blob.Path, Detail: detail})
		}
	}
	return found, nil
}
