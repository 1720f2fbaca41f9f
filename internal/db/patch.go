package db

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
)

// PackPatch compresses what produce adds, for SaveCommit. A value is copied three times
// on its way to the server, which would take too much memory for a large patch.
func PackPatch(produce func(add func(string)) error) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err := produce(func(text string) { _, _ = io.WriteString(packer, text) }) // Close returns the error
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), err
}

// GetPatch returns the patch of an item's stored commit.
func (q *Queries) GetPatch(ctx context.Context, itemID int64) ([]byte, error) {
	return unpackPatch(q.GetPackedPatch(ctx, itemID))
}

// PatchOfCommit is GetPatch, but finds nothing unless the stored commit is the given one.
func (q *Queries) PatchOfCommit(ctx context.Context, itemID int64, sha string) ([]byte, error) {
	return unpackPatch(q.PackedPatchOfCommit(ctx, itemID, sha))
}

func unpackPatch(stored []byte, err error) ([]byte, error) {
	if err != nil || !bytes.HasPrefix(stored, []byte("\x1f\x8b")) { // release 1 stored plain text
		return stored, err
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacker)
}
