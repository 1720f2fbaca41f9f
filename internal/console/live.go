package console

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/view"
)

// How often a stream looks for new rows. It has to poll, since instances share only the database.
const (
	itemInterval = 400 * time.Millisecond
	listInterval = time.Second
)

// heartbeat is the longest that a stream is silent, so that a page can tell when it is cut off.
const heartbeat = 5 * time.Second

// liveness is what a page needs in order to stay current.
type liveness struct {
	Stream  string // tells it of changes
	Version string // what it was made from
	Address string // fetches it again
}

// follow makes a page keep itself current. Call it before the page reads anything, so that no change
// is missed. address is where the page is fetched again if this visit posted a form.
func (c *Console) follow(v *visit, subject view.Subject, address string) error {
	if v.viewer.ByLink { // a signed link does not open the stream
		return nil
	}
	if v.Method == http.MethodGet {
		address = v.URL.RequestURI()
	}
	version, err := c.version(v, subject)
	v.live = liveness{Stream: fmt.Sprintf("/live?item=%d&system=%t", subject.ItemID, subject.System), Version: version, Address: address}
	return err
}

// version changes whenever the page would. That includes every minute, for times such as "5m ago".
func (c *Console) version(v *visit, subject view.Subject) (string, error) {
	stored, err := c.View.Version(v.Context(), subject)
	return shortHash(fmt.Sprint(stored, time.Now().Unix()/60)), err
}

// live streams server-sent events: "version" with what the page should be made from, and
// "entries" with the transcript after a cursor. It ends at the request's
// deadline, and the browser's next request is admitted afresh.
func (c *Console) live(v *visit) error {
	itemID, interval := number(v.Form.Get("item")), listInterval
	if itemID != 0 {
		if _, _, err := c.seenItem(v, itemID); err != nil {
			return err
		}
		interval = itemInterval
	}
	s := stream{Console: c, visit: v, itemID: itemID, cursor: number(cmp.Or(v.Header.Get("Last-Event-ID"), v.Form.Get("after")))}
	v.out.Header().Set("Content-Type", "text/event-stream")
	v.out.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprint(v.out, "retry: 500\n\n")
	ticker := time.NewTicker(interval)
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
	sentAt time.Time
}

func (s *stream) sendVersion() error {
	version, err := s.version(s.visit, view.Subject{ItemID: s.itemID, System: s.visit.Form.Get("system") == "true"})
	if err != nil || version == s.sent && time.Since(s.sentAt) < heartbeat {
		return err
	}
	if err := s.signedIn(s.visit); err != nil { // the session may have ended meanwhile
		return err
	}
	s.sent, s.sentAt = version, time.Now()
	_, err = fmt.Fprintf(s.visit.out, "event: version\ndata: %s\n\n", version)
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
