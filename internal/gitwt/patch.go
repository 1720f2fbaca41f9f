package gitwt

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Patch returns a diff for reading. Beyond limit bytes it is cut at a line, and
// a last line says so.
func (m *Mirror) Patch(ctx context.Context, base, sha string, limit int) (string, error) {
	out, err := m.patch(ctx, base, sha, command{limit: limit})
	if errors.Is(err, ErrTooLarge) {
		out, err = out[:bytes.LastIndexByte(out, '\n')+1], nil
		out = fmt.Appendf(out, "[The diff is longer than %d bytes. The rest is left out.]\n", limit)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(out), "\x00", "\uFFFD"), "\uFFFD"), err
}

// FullPatch gives each, in pieces of whole lines, a diff that "git apply" accepts, binary
// files included. The error is ErrTooLarge above limit bytes.
func (m *Mirror) FullPatch(ctx context.Context, base, sha string, limit int, each func(lines string)) error {
	_, err := m.patch(ctx, base, sha, command{args: []string{"--binary"}, limit: limit, stream: each})
	return err
}

// patch runs a command whose arguments are further options of the diff.
func (m *Mirror) patch(ctx context.Context, base, sha string, c command) ([]byte, error) {
	if err := checkSHAs(base, sha); err != nil {
		return nil, err
	}
	c.args = slices.Concat([]string{"diff-tree", "-r", "--patch", "--find-renames", "--ignore-submodules=none"}, c.args, []string{base, sha, "--"})
	return m.run(ctx, c)
}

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
