package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// shortest is the least length worth masking: anything shorter is likely to be
// an ordinary word, and masking it would only reveal that it is the secret.
const shortest = 8

// Masker replaces known secrets, plain or encoded, with Mask. The zero Masker
// knows none. It is safe for concurrent use.
type Masker struct {
	mu    sync.RWMutex
	forms []string
}

// Add makes the values known.
func (m *Masker) Add(values ...Value) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range values {
		for _, form := range forms(value.Reveal()) {
			if !slices.Contains(m.forms, form) {
				m.forms = append(m.forms, form)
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
	for _, form := range m.forms {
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
	return slices.ContainsFunc(m.forms, func(form string) bool { return strings.Contains(text, form) })
}

func forms(text string) []string {
	if len(text) < shortest {
		return nil
	}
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
	return all
}
