package prompt

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
)

// fence marks the text in one prompt that is data, not instruction.
type fence struct{ nonce string }

func newFence() fence {
	var nonce [16]byte
	_, _ = rand.Read(nonce[:]) // never fails
	return fence{nonce: hex.EncodeToString(nonce[:])}
}

// opening returns the line that data follows.
func (f fence) opening() string { return "<<<DATA-" + f.nonce }

// closing returns the line that ends data.
func (f fence) closing() string { return ">>>DATA-" + f.nonce }

// Two patterns, because one that starts with fixed text is found much faster.
var (
	openingMark = regexp.MustCompile(`<<<((?i)DATA-)`)
	closingMark = regexp.MustCompile(`>>>((?i)DATA-)`)
)

// wrap puts text between the two lines. It does not clean the text, but it
// spaces out anything that looks like either line, so that not even someone who
// knows the nonce can close the fence.
func (f fence) wrap(text string) string {
	text = closingMark.ReplaceAllString(openingMark.ReplaceAllString(text, "<<< $1"), ">>> $1")
	return f.opening() + "\n" + strings.TrimSuffix(text, "\n") + "\n" + f.closing()
}
