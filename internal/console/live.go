package console

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// How often a stream looks for new rows. Rows are all that instances share.
const (
	itemPulse = 400 * time.Millisecond
	listPulse = time.Second
)

// follow makes a page live, for one item or with 0 for all. It has to come
// before the page's own reads, so that no change falls between the two.
func (c *Console) follow(v *visit, itemID int64) (err error) {
	// A form's address cannot be fetched again, and a signed link opens no stream.
	if v.Method != http.MethodGet || v.viewer.ByLink {
		return nil
	}
	v.live = fmt.Sprintf("/live?item=%d", itemID)
	v.version, err = c.version(v, itemID)
	return err
}

// version changes when a page would, which the minutes in "5m ago" do too.
func (c *Console) version(v *visit, itemID int64) (string, error) {
	pulse, err := c.View.Version(v.Context(), itemID)
	return shortHash(fmt.Sprint(pulse, time.Now().Unix()/60)), err
}

// live streams server-sent events: "version" when the page is out of date, and
// "entries" with the transcript after a cursor. It ends at the request's
// deadline, and the browser's next request is admitted afresh.
func (c *Console) live(v *visit) error {
	itemID, pulse := number(v.Form.Get("item")), listPulse
	if itemID != 0 {
		if _, _, err := c.seenItem(v, itemID); err != nil {
			return err
		}
		pulse = itemPulse
	}
	s := stream{Console: c, visit: v, itemID: itemID, cursor: number(cmp.Or(v.Header.Get("Last-Event-ID"), v.Form.Get("after")))}
	v.out.Header().Set("Content-Type", "text/event-stream")
	v.out.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(v.out, "retry: 500\n\n")
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	// After a fault the browser connects again, from its cursor.
	for s.sendEntries() == nil && s.sendVersion() == nil && http.NewResponseController(v.out).Flush() == nil {
		select {
		case <-v.Context().Done():
			return nil
		case <-ticker.C:
		}
	}
	return nil
}

type stream struct {
	*Console
	visit  *visit
	itemID int64
	cursor int64  // the last entry sent
	sent   string // the last version sent
}

func (s *stream) sendVersion() error {
	version, err := s.version(s.visit, s.itemID)
	if err == nil && version != s.sent {
		s.sent = version
		_, err = fmt.Fprintf(s.visit.out, "event: version\ndata: %s\n\n", version)
	}
	return err
}

func (s *stream) sendEntries() error {
	if s.itemID == 0 || !s.visit.Form.Has("after") {
		return nil
	}
	entries, err := s.View.EntriesAfter(s.visit.Context(), s.itemID, s.cursor, entriesPerPage)
	if err != nil || len(entries) == 0 {
		return err
	}
	var html bytes.Buffer
	if err := s.templates().ExecuteTemplate(&html, "entries", entries); err != nil {
		return err
	}
	s.cursor = entries[len(entries)-1].ID
	data := strings.NewReplacer("\r", "", "\n", "\ndata: ").Replace(html.String())
	_, err = fmt.Fprintf(s.visit.out, "event: entries\nid: %d\ndata: %s\n\n", s.cursor, data)
	return err
}
