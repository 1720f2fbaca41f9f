package inspect

import (
	"context"
	"slices"

	"github.com/atelier-works/factory/internal/gitwt"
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
	var ids []string
	for _, blob := range tracked {
		ids = append(ids, blob.ID)
	}
	pointers, err := mirror.ReadPointers(ctx, ids)
	if err != nil {
		return nil, err
	}
	var found []Finding
	for _, blob := range tracked {
		if _, isPointer := pointers[blob.ID]; !isPointer {
			detail := "a file that belongs in Git LFS, to which factory cannot upload; " +
				"undo your change to it, and say in your summary what a person has to add"
			found = append(found, Finding{Path: blob.Path, Detail: detail})
		}
	}
	return found, nil
}
