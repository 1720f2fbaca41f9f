package pipeline

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxImages      = 10
	maxNamedImages = 30
)

// image is a picture in an issue. Without a name, it could not be read.
type image struct {
	URL  string `json:"url"`
	Name string `json:"name"`
}

// fetchImages stores the pictures on GitHub's own hosts. The rest are only named, and work goes on.
func (s *Stages) fetchImages(r *flow.Run, it work.Item, texts []string) ([]image, error) {
	var fetch []string
	var unread []image
	for _, text := range texts {
		for _, address := range prompt.ImageURLs(text) {
			switch {
			case slices.Contains(fetch, address) || slices.Contains(unread, image{URL: address}):
			case s.Hub.IsAttachment(address) && len(fetch) < maxImages:
				fetch = append(fetch, address)
			case len(unread) < maxNamedImages:
				unread = append(unread, image{URL: address})
			}
		}
	}
	fetched, err := flow.Parallel(r, "image", fetch, 4, func(ctx context.Context, _, address string) (image, error) {
		picture, err := s.repo(it).Image(ctx, address)
		if worthWaitingFor(r, err) || ctx.Err() != nil {
			return image{}, errors.Join(err, ctx.Err())
		}
		if err != nil {
			r.Log.Debug("An image was not read", "error", err)
			return image{URL: address}, nil
		}
		sum := sha256.Sum256(picture.Data)
		name := fmt.Sprintf("%x.%s", sum[:6], picture.Format)
		return image{URL: address, Name: name}, r.Tx(ctx, func(tx *db.Tx) error { return tx.SaveImage(ctx, it.ID, name, picture.Data) })
	})
	return append(fetched, unread...), err
}
