package view

import (
	"context"
	"unicode/utf8"
)

// Diff is an item's stored work, whether or not it was pushed.
type Diff struct {
	Base  string `json:"base"`
	SHA   string `json:"sha"`
	Patch string `json:"patch"`
	// PatchBytes is set as well if the patch is not valid UTF-8, which JSON cannot carry.
	PatchBytes []byte `json:"patch_base64,omitempty"`
}

// Diff reads an item's stored work.
func (v Reader) Diff(ctx context.Context, itemID int64) (Diff, error) {
	commit, err := v.DB.GetCommit(ctx, itemID)
	if err != nil {
		return Diff{}, err
	}
	patch, err := v.DB.GetPatch(ctx, itemID)
	diff := Diff{Base: commit.BaseSHA, SHA: commit.SHA, Patch: string(patch)}
	if !utf8.Valid(patch) {
		diff.PatchBytes = patch
	}
	return diff, err
}
