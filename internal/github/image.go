package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

// maxImageSize is the size in bytes above which an image is refused.
const maxImageSize = 5 << 20

// Image is a picture attached to an issue or a comment.
type Image struct {
	// Format is "png", "jpeg", "gif" or "webp", going by the bytes alone.
	Format string
	Data   []byte
}

// IsAttachment reports whether Client.Image would fetch the URL.
func (h *Hub) IsAttachment(address string) bool {
	u, err := url.Parse(address)
	return err == nil && h.attachment(u)
}

func (h *Hub) attachment(u *url.URL) bool {
	if u.User != nil {
		return false
	}
	if !sameOrigin(u, h.web) {
		return h.public() && u.Scheme == "https" && strings.HasSuffix(strings.ToLower(u.Host), ".githubusercontent.com")
	}
	// The token goes along, so the path must not be able to lead anywhere else.
	rest, ok := strings.CutPrefix(u.Path, h.web.Path+"/")
	if !ok || path.Clean(u.Path) != u.Path || strings.ContainsAny(rest, `\%;`) {
		return false
	}
	parts := strings.Split(rest, "/")
	switch {
	case len(parts) < 3 || parts[0] == "api":
		return false
	case parts[0] == "user-attachments":
		return parts[1] == "assets" || parts[1] == "files"
	case parts[0] == "storage":
		return parts[1] == "user"
	default: // owner/name/assets/user/file
		return len(parts) == 5 && parts[2] == "assets"
	}
}

// imageStore reports whether an attachment may redirect to u.
func (h *Hub) imageStore(u *url.URL) bool {
	host := strings.ToLower(u.Host)
	switch {
	case h.attachment(u), sameOrigin(u, h.web):
		return true
	case u.Scheme != "https":
		return false
	case h.public():
		return host == "github-production-user-asset-6210df.s3.amazonaws.com"
	default:
		return host == "media."+h.web.Host
	}
}

// Image fetches an attachment. A URL that is not GitHub's, and content that is
// too large or is no image, give ErrNotImage; a dead link gives ErrNotFound.
func (c *Client) Image(ctx context.Context, address string) (Image, error) {
	image, err := c.image(ctx, address)
	if err != nil {
		return Image{}, readError("fetch an image", err)
	}
	return image, nil
}

func (c *Client) image(ctx context.Context, address string) (Image, error) {
	u, err := url.Parse(address)
	if err != nil || !c.hub.attachment(u) {
		return Image{}, fmt.Errorf("%w: it is not stored on GitHub; attach it instead", ErrNotImage)
	}
	get := download{address: u, allow: func(target *url.URL) error {
		if !c.hub.imageStore(target) {
			return fmt.Errorf("%w: it redirects away from GitHub", ErrNotImage)
		}
		return nil
	}}
	if sameOrigin(u, c.hub.web) {
		if get.token, err = c.key().token(ctx); err != nil {
			return Image{}, err
		}
	}
	var data []byte
	err = c.hub.download(ctx, get, func(body io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(body, maxImageSize+1))
		return err
	})
	if err != nil {
		return Image{}, err
	}
	if len(data) > maxImageSize {
		return Image{}, fmt.Errorf("%w: it exceeds %d MiB", ErrNotImage, maxImageSize>>20)
	}
	format := strings.TrimPrefix(http.DetectContentType(data), "image/")
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
		return Image{}, fmt.Errorf("%w: it is not a PNG, JPEG, GIF or WebP", ErrNotImage)
	}
	return Image{Format: format, Data: data}, nil
}
