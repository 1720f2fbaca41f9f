package gitwt

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
)

// blobSizes returns the size of each blob, by id.
func (m *Mirror) blobSizes(ctx context.Context, ids []string) (map[string]int, error) {
	sizes := map[string]int{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := m.run(ctx, command{
		args:  []string{"cat-file", "-z", "--batch-check=%(objectname) %(objectsize)"},
		stdin: joinRecords(ids),
	})
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(out)) {
		id, size, _ := strings.Cut(strings.TrimSpace(line), " ")
		if sizes[id], err = strconv.Atoi(size); err != nil {
			return nil, m.lacks(id)
		}
	}
	return sizes, nil
}

// blobs returns the content of each blob, by id.
func (m *Mirror) blobs(ctx context.Context, ids []string) (map[string][]byte, error) {
	contents := map[string][]byte{}
	if len(ids) == 0 {
		return contents, nil
	}
	rest, err := m.run(ctx, command{args: []string{"cat-file", "-z", "--batch=%(objectsize)"}, stdin: joinRecords(ids)})
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		header, body, _ := bytes.Cut(rest, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(body) {
			return nil, m.lacks(id)
		}
		contents[id], rest = body[:size], body[size+1:]
	}
	return contents, nil
}

// lacks reports an object that is absent although a tree names it.
func (m *Mirror) lacks(id string) error {
	m.suspect.Store(true)
	return fmt.Errorf("%w: object %s is missing", ErrDamaged, id)
}
