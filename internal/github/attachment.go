package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxAttachmentSize is the size in bytes above which an attachment is refused.
const maxAttachmentSize = 5 << 20

// TextFormat is the format of an attachment that is not a picture. Its data is UTF-8.
const TextFormat = "txt"

// Attachment is a picture or a text file in an issue or a comment.
type Attachment struct {
	// Format is "png", "jpeg", "gif", "webp" or TextFormat, going by the bytes alone.
	Format string
	Data   []byte
}

// IsAttachment reports whether Client.Attachment would fetch the URL.
func (h *Hub) IsAttachment(address string) bool {
	u, err := url.Parse(address)
	return err == nil && h.isAttachment(u)
}

func (h *Hub) isAttachment(u *url.URL) bool {
	if u.User != nil {
		return false
	}
	if !sameOrigin(u, h.web) {
		return h.isGitHubCom() && u.Scheme == "https" && strings.HasSuffix(strings.ToLower(u.Host), ".githubusercontent.com")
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
	default: // owner/name/assets/user/file, or owner/name/files/id/file
		return len(parts) == 5 && (parts[2] == "assets" || parts[2] == "files")
	}
}

// isAttachmentStore reports whether an attachment may redirect to u.
func (h *Hub) isAttachmentStore(u *url.URL) bool {
	host := strings.ToLower(u.Host)
	switch {
	case h.isAttachment(u), sameOrigin(u, h.web):
		return true
	case u.Scheme != "https":
		return false
	case h.isGitHubCom():
		return host == "github-production-user-asset-6210df.s3.amazonaws.com"
	default:
		return host == "media."+h.web.Host
	}
}

// Attachment fetches an attachment. A URL that is not GitHub's, and content that is
// too large or is of another kind, give ErrUnusable; a dead link gives ErrNotFound.
// The issues and pull requests in which it may be shown are the way to a private picture.
func (c *Client) Attachment(ctx context.Context, address string, shownIn ...int) (Attachment, error) {
	file, err := c.attachment(ctx, address, shownIn)
	if err != nil {
		return Attachment{}, readError("fetch an attachment", err)
	}
	return file, nil
}

func (c *Client) attachment(ctx context.Context, address string, shownIn []int) (Attachment, error) {
	u, err := url.Parse(address)
	if err != nil || !c.hub.isAttachment(u) {
		return Attachment{}, fmt.Errorf("%w: it is not stored on GitHub; attach it instead", ErrUnusable)
	}
	get := download{address: u, allow: func(target *url.URL) error {
		if !c.hub.isAttachmentStore(target) {
			return fmt.Errorf("%w: it redirects away from GitHub", ErrUnusable)
		}
		return nil
	}}
	if sameOrigin(u, c.hub.web) {
		if get.token, err = c.key().token(ctx); err != nil {
			return Attachment{}, err
		}
	}
	var data []byte
	read := func(body io.Reader) (err error) {
		data, err = io.ReadAll(io.LimitReader(body, maxAttachmentSize+1))
		return err
	}
	if err = c.hub.download(ctx, get, read); errors.Is(err, ErrNotFound) && strings.Contains(u.Path, "/assets/") {
		signed := download{allow: get.allow}
		if signed.address, err = c.signedAddress(ctx, u, shownIn); err == nil {
			err = c.hub.download(ctx, signed, read)
		}
	}
	if err != nil {
		return Attachment{}, err
	}
	if len(data) > maxAttachmentSize {
		return Attachment{}, fmt.Errorf("%w: it exceeds %d MiB", ErrUnusable, maxAttachmentSize>>20)
	}
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	// HTML is more likely to be GitHub's page for signing in than the file.
	if (kind == "text/plain" || kind == "text/xml") && len(data) > 0 && strings.Contains(u.Path, "/files/") {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		return Attachment{Format: TextFormat, Data: data}, err
	}
	format := strings.TrimPrefix(kind, "image/")
	if !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format) {
		return Attachment{}, fmt.Errorf("%w: it is not text, a PNG, JPEG, GIF or WebP", ErrUnusable)
	}
	return Attachment{Format: format, Data: data}, nil
}
