package gitwt

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"
)

// ChangeID names the lines that a diff adds and removes, wherever in their files they lie, so that a rebase keeps it.
func (m *Mirror) ChangeID(ctx context.Context, base, sha string) (string, error) {
	sum := sha256.New()
	_, err := m.patch(ctx, base, sha, command{args: []string{"--binary", "--unified=0"}, limit: 256 << 20, stream: func(lines string) {
		for line := range strings.Lines(lines) {
			if !strings.HasPrefix(line, "@@ ") && !strings.HasPrefix(line, "index ") {
				sum.Write([]byte(line))
			}
		}
	}})
	if errors.Is(err, ErrTooLarge) { // it then counts as unlike any other
		return sha, nil
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}
