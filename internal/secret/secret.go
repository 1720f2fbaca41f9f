// Package secret keeps credentials out of everything that factory prints,
// stores or posts. A Value cannot be printed by accident, and a Masker removes
// known values from text on its way out.
package secret

import (
	"fmt"
	"io"
	"log/slog"
	"strings"
)

// Mask stands wherever a secret would have been.
const Mask = "[secret]"

// Value is a credential. The zero Value is an absent one.
type Value struct {
	// A pointer, so that fmt shows only an address when a Value sits in an
	// unexported field, where it cannot call Format.
	text *string
}

// New wraps text, without the outer space that files and terminals add.
func New(text string) Value {
	text = strings.TrimSpace(text)
	if text == "" {
		return Value{}
	}
	return Value{text: &text}
}

// Reveal returns the credential itself, for the one place that sends it.
func (v Value) Reveal() string {
	if v.text == nil {
		return ""
	}
	return *v.text
}

// IsZero reports whether the credential is absent.
func (v Value) IsZero() bool { return v.text == nil }

// Format prints the mask for every verb.
func (Value) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Mask) }

// LogValue logs the mask.
func (Value) LogValue() slog.Value { return slog.StringValue(Mask) }

// MarshalText encodes the mask.
func (Value) MarshalText() ([]byte, error) { return []byte(Mask), nil }
