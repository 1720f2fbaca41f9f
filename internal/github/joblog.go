package github

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// maxLog is the longest log that is read through to reach its end.
const maxLog = 256 << 20

// JobLog returns at most the last limit bytes of a job's log, as valid UTF-8.
// An expired log gives ErrGone or ErrNotFound.
func (c *Client) JobLog(ctx context.Context, jobID int64, limit int) (string, error) {
	action := fmt.Sprintf("read the log of job %d in %s", jobID, c.FullName())
	address, _, err := c.rest().Actions.GetWorkflowJobLogs(ctx, c.owner, c.name, jobID, 0)
	if err == nil {
		err = c.hub.checkLogStore(address)
	}
	if err != nil {
		return "", readError(action, err)
	}
	end := work.Tail{Limit: max(limit, 0)}
	err = c.hub.download(ctx, download{address: address, allow: c.hub.checkLogStore}, func(body io.Reader) error {
		size, err := io.Copy(&end, io.LimitReader(body, maxLog+1))
		if size > maxLog {
			return fmt.Errorf("%w (the log exceeds %d MiB)", ErrNotFound, maxLog>>20)
		}
		return err
	})
	if err != nil {
		return "", readError(action, err)
	}
	return strings.ToValidUTF8(string(end.Bytes()), ""), nil
}

// checkLogStore takes any host, since GitHub chose it, but no downgrade to plain HTTP.
func (h *Hub) checkLogStore(u *url.URL) error {
	if u.Scheme != "https" && u.Scheme != h.web.Scheme {
		return fmt.Errorf("%w (the log is not served over HTTPS)", ErrNotFound)
	}
	return nil
}
