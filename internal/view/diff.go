package view

import (
	"context"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Diff is an item's stored work, whether or not it was pushed.
type Diff struct {
	Base  string `json:"base"`
	SHA   string `json:"sha"`
	Patch string `json:"patch"`
	// PatchBytes is set as well if the patch is not valid UTF-8, which JSON cannot carry.
	PatchBytes []byte `json:"patch_base64,omitempty"`
	LaterEdits int64  `json:"later_edits_item_id,omitempty" jsonschema:"A later fix of the pull request that ended short, and whose stored edits are not in this."`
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

// LaterEdits returns the newest fix that came after an item and left edits unpushed.
// It returns 0 if there is none, or if a newer fix has been pushed.
func (v Reader) LaterEdits(ctx context.Context, it work.Item) (int64, error) {
	around, err := v.DB.ItemsInConversation(ctx, it.Repo.ID, it.Number)
	if err != nil {
		return 0, err
	}
	for _, row := range around {
		switch fix := row.Work(); {
		case fix.Kind != work.PRFix || fix.Number != it.Number && fix.Number != it.PRNumber:
		case fix.ID <= it.ID, fix.Status == work.RereviewRequested:
			return 0, nil
		case fix.Status == work.Cancelled, fix.Status.Stopped():
			if err := v.AwaitEdits(ctx, fix.ID); err != nil {
				return 0, err
			}
			if _, err := v.DB.GetCommit(ctx, fix.ID); !db.Missing(err) {
				return fix.ID, err
			}
		}
	}
	return 0, nil
}
