package github

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"strings"
)

// maxLog is the longest log that is read through to reach its end.
const maxLog = 256 << 20

// JobLog returns at most the last limit bytes of a job's log, as valid UTF-8.
// An expired log gives ErrGone or ErrNotFound.
func (c *Client) JobLog(ctx context.Context, jobID int64, limit int) (string, error) {
	action := fmt.Sprintf("read the log of job %d in %s", jobID, c.FullName())
	address, _, err := c.rest().Actions.GetWorkflowJobLogs(ctx, c.owner, c.name, jobID, 0)
	if err == nil {
		err = c.hub.logStore(address)
	}
	if err != nil {
		return "", readError(action, err)
	}
	end := tail{limit: max(limit, 0)}
	err = c.hub.download(ctx, download{address: address, allow: c.hub.logStore}, func(body io.Reader) error {
		size, err := io.Copy(&end, io.LimitReader(body, maxLog+1))
		if size > maxLog {
			return fmt.Errorf("%w (the log exceeds %d MiB)", ErrNotFound, maxLog>>20)
		}
		return err
	})
	if err != nil {
		return "", readError(action, err)
	}
	return end.String(), nil
}

// logStore takes any host, since GitHub chose it, but no downgrade to plain HTTP.
func (h *Hub) logStore(u *url.URL) error {
	if u.Scheme != "https" && u.Scheme != h.web.Scheme {
		return fmt.Errorf("%w (the log is not served over HTTPS)", ErrNotFound)
	}
	return nil
}

// tail keeps the last limit bytes written to it.
type tail struct {
	limit int
	data  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - t.limit; extra > t.limit {
		t.data = t.data[:copy(t.data, t.data[extra:])]
	}
	return len(p), nil
}

func (t *tail) String() string {
	return strings.ToValidUTF8(string(t.data[max(0, len(t.data)-t.limit):]), "")
}
