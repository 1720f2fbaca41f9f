package prompt

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
)

// Fence marks the text in one prompt that is data, not instruction.
type Fence struct{ nonce string }

// NewFence returns a Fence with a fresh random nonce.
func NewFence() Fence {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // never fails
	return Fence{nonce: hex.EncodeToString(nonce[:])}
}

// Open returns the line that data follows.
func (f Fence) Open() string { return "<<<DATA-" + f.nonce }

// Close returns the line that ends data.
func (f Fence) Close() string { return ">>>DATA-" + f.nonce }

var fenceMark = regexp.MustCompile(`(?i)(<<<|>>>)(DATA-)`)

// Wrap puts text between the two lines. It does not clean the text, but it
// spaces out anything that looks like either line, so that not even someone who
// knows the nonce can close the fence.
func (f Fence) Wrap(text string) string {
	text = fenceMark.ReplaceAllString(text, "$1 $2")
	return f.Open() + "\n" + strings.TrimSuffix(text, "\n") + "\n" + f.Close()
}
