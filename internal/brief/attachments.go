package brief

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	readAttachments  = 10
	namedAttachments = 30
	shownRunes       = 6000 // of a text file; the agent opens it for more
)

// Attachments is the steps "image-N", which store the pictures and text files on
// GitHub's own hosts. The rest are only named, and work goes on.
func Attachments(r *flow.Run, prefix string, hub *github.Hub, it work.Item, b prompt.Brief) ([]prompt.Attachment, error) {
	var fetch []string
	var unread []prompt.Attachment
	for _, text := range texts(b) {
		for _, address := range prompt.AttachmentURLs(text) {
			switch named := (prompt.Attachment{URL: prompt.Text(address)}); {
			case slices.Contains(fetch, address) || slices.Contains(unread, named):
			case hub.IsAttachment(address) && len(fetch) < readAttachments:
				fetch = append(fetch, address)
			case len(unread) < namedAttachments:
				unread = append(unread, named)
			}
		}
	}
	shownIn := slices.DeleteFunc([]int{b.Issue.Number, b.Pull.Number}, func(number int) bool { return number == 0 })
	fetched, err := flow.Parallel(r, prefix+"image", fetch, 4, func(ctx context.Context, _, address string) (prompt.Attachment, error) {
		attachment := prompt.Attachment{URL: prompt.Text(address)}
		file, err := hub.Of(it.Repo).Attachment(ctx, address, shownIn...)
		if WorthWaitingFor(r, err) || ctx.Err() != nil {
			return attachment, errors.Join(err, ctx.Err())
		}
		if err != nil {
			r.Log.Debug("An attachment was not read", "error", err)
			return attachment, nil
		}
		sum := sha256.Sum256(file.Data)
		if attachment.Name = fmt.Sprintf("%x.%s", sum[:6], file.Format); file.Format == github.TextFormat {
			start := work.Shorten(string(file.Data), shownRunes)
			attachment.Start, attachment.More = prompt.Text(start), start != string(file.Data)
		}
		return attachment, r.Tx(ctx, func(tx *db.Tx) error {
			return tx.SaveImage(ctx, db.SaveImageParams{ItemID: it.ID, Name: attachment.Name, Content: file.Data, URL: address})
		})
	})
	return append(fetched, unread...), err
}

// WorthWaitingFor reports whether a download that the work can do without gets another try.
// Files come from other hosts than the API's, which a firewall may block for good.
func WorthWaitingFor(r *flow.Run, err error) bool {
	const tries = 3
	return github.Unavailable(err) && r.Waits() < tries
}
