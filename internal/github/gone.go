package github

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
)

const versionHeader = "X-Github-Api-Version"

// errGoneOrRetired is a 410 from REST, which GitHub answers both for what was
// deleted and for every request in a version of the API that it has retired.
var errGoneOrRetired = fmt.Errorf("%w", ErrGone)

// explainGone tells a deletion from a retired API. It asks for the repository itself, which answers
// 410 only in the second case. The messages cannot be used, since GitHub documents neither.
func (r *route) explainGone(req *http.Request, gone error) error {
	if r.repo == nil {
		return ErrRetired
	}
	probe, err := http.NewRequestWithContext(req.Context(), http.MethodGet, r.hub.api.String()+"repositories/"+strconv.FormatInt(r.repo.id, 10), nil)
	if err != nil {
		return err
	}
	probe.Header.Set(versionHeader, req.Header.Get(versionHeader))
	resp, err := r.repo.route().attempt(probe, probe.URL)
	switch {
	case errors.Is(err, errGoneOrRetired):
		return ErrRetired
	case err != nil:
		return err
	}
	_ = resp.Body.Close() // it is in memory
	return gone
}
