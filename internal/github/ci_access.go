package github

import (
	"context"
	"errors"
	"fmt"
)

// CIAccess says which of the APIs of CI a token may read.
type CIAccess struct {
	CheckRuns, Statuses, Actions bool
}

// CIAccess tries each on a commit.
func (c *Client) CIAccess(ctx context.Context, sha string) (CIAccess, error) {
	_, runsErr := c.checkRuns(ctx, sha)
	_, statusesErr := c.statuses(ctx, sha)
	_, actionsErr := c.workflows(ctx, sha)
	if errors.Is(actionsErr, ErrNotFound) { // the server has Actions turned off, so nothing is hidden
		actionsErr = nil
	}
	for _, err := range []error{runsErr, statusesErr, actionsErr} {
		if err != nil && !Forbidden(err) {
			return CIAccess{}, readError(fmt.Sprintf("read the checks of %.12s in %s", sha, c.FullName()), err)
		}
	}
	return CIAccess{CheckRuns: runsErr == nil, Statuses: statusesErr == nil, Actions: actionsErr == nil}, nil
}
