package console

import (
	"context"
	"html/template"
	"net/url"
	"path"
	"strings"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

// issueText renders the text that an item started from. Its images are served under a page's path.
func (c *Console) issueText(ctx context.Context, it work.Item, under string) (template.HTML, error) {
	fetched, err := c.DB.ListImageSources(ctx, it.ID)
	if err != nil {
		return "", err
	}
	from := origin{images: map[string]string{}}
	from.page, _ = url.Parse(it.URL) // without it, references stay text
	for _, image := range fetched {
		if imageType(image.Name) != "" {
			from.images[image.URL] = under + "/images/" + image.Name
		}
	}
	md := c.markdown()
	return md.render(md.whole, it.Snapshot.Body, from), nil
}

// imageType is empty for an attachment that is no picture. A name ends in the format that its bytes showed.
func imageType(name string) string {
	if format := strings.TrimPrefix(path.Ext(name), "."); format != github.TextFormat {
		return "image/" + format
	}
	return ""
}

func (c *Console) requestImage(v *visit) error {
	request, err := c.seenRequest(v)
	if err != nil {
		return err
	}
	name := v.PathValue("name")
	if imageType(name) == "" {
		return errNotFound
	}
	content, err := c.DB.GetImage(v.Context(), request.ItemID, name)
	if err != nil {
		return err
	}
	v.send(imageType(name), content)
	return nil
}
