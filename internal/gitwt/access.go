package gitwt

import "context"

// CheckPush returns ErrAccess if the token may not push. It sends nothing, so
// it learns nothing of the repository's rules. sha is any commit of the mirror.
func (s *Store) CheckPush(ctx context.Context, remote Remote, sha string) error {
	if err := checkSHAs(sha); err != nil {
		return err
	}
	_, err := s.Mirror(remote.RepoID).run(ctx, command{remote: &remote, args: []string{
		"push", "--dry-run", "--no-verify", remote.URL, sha + ":refs/heads/factory-dry-run-" + sha,
	}})
	return err
}
