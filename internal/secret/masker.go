package secret

import (
	"encoding/base64"
	"net/url"
	"slices"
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
	forms []string // longest first, so that a form inside another leaves no rest
}

// Add makes the values known.
func (m *Masker) Add(values ...Value) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range values {
		for _, form := range forms(value.Reveal()) {
			if len(form) >= shortest && !slices.Contains(m.forms, form) {
				m.forms = append(m.forms, form)
			}
		}
	}
	slices.SortStableFunc(m.forms, func(a, b string) int { return len(b) - len(a) })
}

// Mask returns text without any known secret.
func (m *Masker) Mask(text string) string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, form := range m.forms {
		text = strings.ReplaceAll(text, form, Mask)
	}
	return text
}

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
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), strings.ReplaceAll(text, "\n", `\n`)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		all = append(all, encoding.EncodeToString([]byte(text)))
		// Inside a longer text, as in a Basic header, the encoding depends on
		// where in a group of three bytes the secret starts.
		for skip := range 3 {
			rest := text[skip:]
			all = append(all, encoding.EncodeToString([]byte(rest[:len(rest)-len(rest)%3])))
		}
	}
	return all
}
