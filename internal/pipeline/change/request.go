package change

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

func requestKey(sha string) string { return "change-" + sha }

// request asks a person about a commit, showing its diff.
func (l *loop[R]) request(ctx context.Context, p progress[R]) (work.Request, error) {
	const shownBytes = 1 << 20
	it := l.job.Item
	if err := item.CheckHeard(ctx, l.DB, it.ID, p.Steered); err != nil {
		return work.Request{}, err
	}
	if err := l.Spaces.Ensure(ctx, it, p.SHA); err != nil {
		return work.Request{}, err
	}
	patch, err := l.mirror().Patch(ctx, l.job.shownFrom(), p.SHA, shownBytes)
	if err != nil {
		return work.Request{}, err
	}
	payload, err := json.Marshal(work.ChangeSummary{Base: l.job.shownFrom(), SHA: p.SHA, Reasons: p.Asks, Paths: p.AskPaths, Patch: patch})
	summary := "The change needs a person's approval before it is pushed:\n" + bullets(p.Asks)
	summary = post.Blocks(summary, post.Caveats("Its checks leave this open:", new(p.verdict())))
	return work.Request{
		Kind: work.ChangeRequest, Key: requestKey(p.SHA), Summary: summary, Payload: payload,
		Body: post.Blocks(summary, markdown.Code(patch, "diff")),
	}, err
}

func bullets(lines []string) string { return "- " + strings.Join(lines, "\n- ") }
