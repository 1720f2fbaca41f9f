package gitwt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
)

// Bundle returns the commits from base to sha as a git bundle, or ErrTooLarge
// above limit bytes. The history that a merge at sha brings in is left out like
// base's own, since the remote has it.
func (m *Mirror) Bundle(ctx context.Context, base, sha string, limit int) ([]byte, error) {
	if err := checkSHAs(base, sha); err != nil {
		return nil, err
	}
	out, err := m.git(ctx, "rev-parse", sha+"^@")
	if err != nil {
		return nil, err
	}
	needed := []string{base}
	if parents := strings.Fields(string(out)); len(parents) > 1 {
		needed = append(needed, parents[1:]...)
	}

	// "git bundle" wants a ref, and refs change only under the mirror's lock.
	header, revisions := "# v2 git bundle\n", sha+"\n"
	if len(sha) == sha256Length {
		header = "# v3 git bundle\n@object-format=sha256\n"
	}
	for _, commit := range needed {
		header += "-" + commit + "\n"
		revisions += "^" + commit + "\n"
	}
	header += sha + " HEAD\n\n"
	pack, err := m.run(ctx, command{
		args:  []string{"pack-objects", "--quiet", "--revs", "--thin", "--delta-base-offset", "--stdout"},
		stdin: []byte(revisions),
		limit: max(limit-len(header), 1),
	})
	if errors.Is(err, ErrTooLarge) {
		return nil, fmt.Errorf("the change is %w to store: over %d bytes when compressed", ErrTooLarge, limit)
	} else if err != nil {
		return nil, err
	}
	return append([]byte(header), pack...), m.keep(sha)
}

// Unbundle puts the commit of a Bundle into the mirror and returns its SHA. It
// uses the network only if the mirror lacks what the commit builds on.
func (s *Store) Unbundle(ctx context.Context, remote Remote, bundle []byte) (string, error) {
	header, pack, _ := bytes.Cut(bundle, []byte("\n\n"))
	var sha string
	for line := range strings.SplitSeq(string(header), "\n") {
		if needed, ok := strings.CutPrefix(line, "-"); ok {
			if _, err := s.FetchCommit(ctx, remote, needed); err != nil {
				return "", err
			}
		} else if head, ok := strings.CutSuffix(line, " HEAD"); ok {
			sha = head
		}
	}
	if checkSHAs(sha) != nil {
		return "", errors.New("restore a commit: the data is not a bundle")
	}
	m := s.Mirror(remote.RepoID)
	if has, err := m.Has(ctx, sha); err != nil {
		return "", err
	} else if !has {
		if _, err := m.run(ctx, command{args: []string{"index-pack", "--stdin", "--fix-thin"}, stdin: pack}); err != nil {
			return "", fmt.Errorf("restore commit %s: %w", sha, err)
		}
	}
	return sha, m.keep(sha)
}
