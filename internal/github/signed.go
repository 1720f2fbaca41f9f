package github

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

// rendered is a post as GitHub shows it. The pictures in it have signed addresses, which last some minutes.
type rendered struct {
	HTML string    `json:"body_html"`
	Pull *struct{} `json:"pull_request"`
}

var imageSource = regexp.MustCompile(`<img\b[^>]*?\ssrc="([^"]+)"`)

// signedAddress finds a picture among the posts of some issues and pull requests, or returns ErrNotFound.
// A private repository's pictures are otherwise served to no token but a classic one.
func (c *Client) signedAddress(ctx context.Context, picture *url.URL, numbers []int) (*url.URL, error) {
	for _, number := range numbers {
		if signed, err := c.signedIn(ctx, number, path.Base(picture.Path)); signed != nil || err != nil {
			return signed, err
		}
	}
	return nil, ErrNotFound
}

func (c *Client) signedIn(ctx context.Context, number int, id string) (*url.URL, error) {
	opening, _, err := getRendered[rendered](ctx, c, fmt.Sprintf("issues/%d", number))
	signed := c.hub.signedAmong(id, opening)
	lists := []string{"issues/%d/comments"}
	if opening.Pull != nil {
		lists = append(lists, "pulls/%d/comments", "pulls/%d/reviews")
	}
	for _, list := range lists {
		if signed != nil || err != nil {
			break
		}
		var posts []rendered
		posts, err = allPages(func(page gh.ListOptions) ([]rendered, *gh.Response, error) {
			return getRendered[[]rendered](ctx, c, fmt.Sprintf(list+"?per_page=%d&page=%d", number, page.PerPage, page.Page))
		})
		signed = c.hub.signedAmong(id, posts...)
	}
	return signed, err
}

func getRendered[T any](ctx context.Context, c *Client, path string) (T, *gh.Response, error) {
	via := c.route()
	via.uncached = true // a kept signature would have expired
	asHTML := func(req *http.Request) { req.Header.Set("Accept", "application/vnd.github.html+json") }
	return getAs[T](ctx, via, "repos/"+c.FullName()+"/"+path, asHTML)
}

func (h *Hub) signedAmong(id string, posts ...rendered) *url.URL {
	for _, post := range posts {
		for _, match := range imageSource.FindAllStringSubmatch(post.HTML, -1) {
			u, err := url.Parse(html.UnescapeString(match[1]))
			if err == nil && h.signs(u) && strings.HasSuffix(strings.TrimSuffix(u.Path, path.Ext(u.Path)), id) {
				return u
			}
		}
	}
	return nil
}

// signs reports whether an address is where GitHub alone names the files. Anywhere
// else, someone whose comment does not count could put a picture of the same name.
func (h *Hub) signs(u *url.URL) bool {
	if h.public() {
		return u.Scheme == "https" && u.Host == "private-user-images.githubusercontent.com"
	}
	return u.Scheme == "https" && u.Host == "media."+h.web.Host ||
		sameOrigin(u, h.web) && strings.HasPrefix(path.Clean(u.Path), h.web.Path+"/storage/")
}
