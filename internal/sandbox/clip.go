package sandbox

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// clip is a writer that keeps the start and the end of what it is given. The
// end gets the larger share, because failures are summed up there.
type clip struct {
	headLimit int
	head      []byte
	tail      work.Tail
	total     int64
}

func newClip(limit int) *clip {
	return &clip{headLimit: limit / 4, tail: work.Tail{Limit: limit - limit/4}}
}

func (c *clip) Write(p []byte) (int, error) {
	c.total += int64(len(p))
	n := min(len(p), c.headLimit-len(c.head))
	c.head = append(c.head, p[:n]...)
	_, _ = c.tail.Write(p[n:])
	return len(p), nil
}

// String cuts between lines, unless that would lose over half of a part.
func (c *clip) String() string {
	head, tail := c.head, c.tail.Bytes()
	if c.total == int64(len(head)+len(tail)) {
		return plainText(string(head) + string(tail))
	}
	if i := bytes.LastIndexByte(head, '\n'); i >= len(head)/2 {
		head = head[:i+1]
	}
	if i := bytes.IndexByte(tail, '\n'); i < len(tail)/2 {
		tail = tail[i+1:]
	}
	return plainText(fmt.Sprintf("%s\n[%d bytes left out]\n%s",
		bytes.TrimSuffix(head, []byte("\n")), c.total-int64(len(head)+len(tail)), tail))
}

// plainText makes s fit for JSON and for a text column.
func plainText(s string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s, "\x00", "?"), "?")
}
