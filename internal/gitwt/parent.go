package gitwt

import "context"

// FirstParent returns the commit that sha was made on. For a merge, that is the branch as it was before.
func (m *Mirror) FirstParent(ctx context.Context, sha string) (string, error) {
	if err := checkSHAs(sha); err != nil {
		return "", err
	}
	return trimmed(m.git(ctx, "rev-parse", "--verify", sha+"^"))
}
