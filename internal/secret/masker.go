package secret

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Masker replaces known secrets, plain or encoded, with Mask. The zero Masker
// knows none. It is safe for concurrent use.
type Masker struct {
	mu     sync.RWMutex
	known  map[string]known // by the value
	exempt map[string]bool
}

type known struct {
	forms []string
	until time.Time // when to forget it; zero for never
}

// Add makes the values known.
func (m *Masker) Add(values ...Value) {
	for _, value := range values {
		m.AddUntil(value, time.Time{})
	}
}

// AddUntil makes a value known that is worthless after a time, so that tokens
// minted every hour do not pile up.
func (m *Masker) AddUntil(value Value, expiry time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.known == nil {
		m.known, m.exempt = map[string]known{}, map[string]bool{}
	}
	maps.DeleteFunc(m.known, func(_ string, k known) bool { return !k.until.IsZero() && time.Now().After(k.until) })
	if text := value.Reveal(); !ordinary(text) && !m.exempt[text] {
		m.known[text] = known{forms(text), expiry}
	}
}

// Exempt says that the names are identifiers, such as a repository's or a login. A known value that is part
// of one is no longer masked anywhere: the name gives it away, and masked, the name would lead nowhere.
func (m *Masker) Exempt(names ...string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for text := range m.known {
		inName := func(name string) bool {
			return len(name) >= len(text) && strings.Contains(strings.ToLower(name), strings.ToLower(text))
		}
		if slices.ContainsFunc(names, inName) {
			m.exempt[text] = true
			delete(m.known, text)
		}
	}
}

func (m *Masker) eachForm(yield func(string) bool) {
	for _, k := range m.known {
		for _, form := range k.forms {
			if !yield(form) {
				return
			}
		}
	}
}

// Mask returns text without any known secret.
func (m *Masker) Mask(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	// All are found before any is replaced, so that two that overlap leave no rest.
	var found []span
	for form := range m.eachForm {
		for from := 0; ; from++ {
			next := strings.Index(text[from:], form)
			if next < 0 {
				break
			}
			from += next
			found = append(found, span{from, from + len(form)})
		}
	}
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var masked strings.Builder
	done := 0
	for _, match := range found {
		if match.start >= done {
			masked.WriteString(text[done:match.start] + Mask)
		}
		done = max(done, match.end)
	}
	return masked.String() + text[done:]
}

type span struct{ start, end int }

// Contains reports whether text holds a known secret.
func (m *Masker) Contains(text string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for form := range m.eachForm {
		if strings.Contains(text, form) {
			return true
		}
	}
	return false
}

// ordinary reports whether a value may be a common word, like the password
// "postgres". Masking that would garble issues, refuse commits, and give it away.
func ordinary(text string) bool {
	return len(text) < 8 || len(text) <= 12 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz") == ""
}

func forms(text string) []string {
	inJSON, _ := json.Marshal(text) // a string always encodes
	quoted := strconv.Quote(text)
	all := []string{
		text, url.QueryEscape(text), url.PathEscape(text), url.User(text).String(),
		string(inJSON[1 : len(inJSON)-1]), quoted[1 : len(quoted)-1],
	}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(text)))
		// Inside a longer text, as in a Basic header, the encoding depends on
		// where in a group of three bytes the secret starts.
		for skip := range 3 {
			encoded := encoding.EncodeToString([]byte("  "[:skip] + text))
			// A character at either end may share its bits with a neighbour.
			all = append(all, encoded[(8*skip+5)/6:8*(skip+len(text))/6])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
