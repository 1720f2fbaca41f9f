package gitwt

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// add stores files and enters them in an index. An LFS file that is as it was fetched goes in as its pointer.
func (t *Tree) add(ctx context.Context, index string, names []string) error {
	stored, rest := map[string]entry{}, []string{}
	for _, name := range names {
		if t.isAsFetched(name) {
			stored[name] = entry{Mode: t.modeOf(name), ID: t.state.Large[name].Blob}
		} else {
			rest = append(rest, name)
		}
	}
	for len(rest) > 0 {
		_, err := t.git(ctx, index, joinRecords(rest), "update-index", "--add", "--replace", "-z", "--stdin")
		if err == nil {
			break
		}
		at := slices.IndexFunc(rest, func(name string) bool { return refusesEncoding(err, name) })
		if at < 0 {
			return err
		}
		// An agent writes UTF-8, which is what git would have made of the file.
		id, err := trimmed(t.git(ctx, index, nil, "hash-object", "-w", "--no-filters", "--", rest[at]))
		if err != nil {
			return err
		}
		stored[rest[at]] = entry{Mode: t.modeOf(rest[at]), ID: id}
		rest = slices.Delete(rest, at, at+1)
	}
	return t.setEntries(ctx, index, stored)
}

// refusesEncoding reports whether git gave up at a file that is not in its working-tree-encoding.
func refusesEncoding(err error, name string) bool {
	failure, ok := errors.AsType[*gitError](err)
	if !ok {
		return false
	}
	_, cause, _ := strings.Cut(failure.stderr, "fatal: ")
	return strings.Contains(cause, "encod") && strings.Contains(cause, "'"+name+"'")
}
