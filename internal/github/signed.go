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

// signedIn searches one issue or pull request for the picture with an id. It returns nil if none has it.
func (c *Client) signedIn(ctx context.Context, number int, id string) (*url.URL, error) {
	via := c.route()
	via.uncached = true // a kept signature would have expired
	asHTML := func(req *http.Request) { req.Header.Set("Accept", "application/vnd.github.html+json") }
	issue, pull := fmt.Sprintf("repos/%s/issues/%d", c.FullName(), number), fmt.Sprintf("repos/%s/pulls/%d", c.FullName(), number)

	opening, _, err := getAs[rendered](ctx, via, issue, asHTML)
	if signed := c.hub.signedAmong(id, opening); signed != nil || err != nil {
		return signed, err
	}
	lists := []string{issue + "/comments"}
	if opening.Pull != nil {
		lists = append(lists, pull+"/comments", pull+"/reviews")
	}
	for _, list := range lists {
		posts, err := listAs[rendered](ctx, via, list, asHTML)
		if signed := c.hub.signedAmong(id, posts...); signed != nil || err != nil {
			return signed, err
		}
	}
	return nil, nil
}

func (h *Hub) signedAmong(id string, posts ...rendered) *url.URL {
	for _, post := range posts {
		for _, match := range imageSource.FindAllStringSubmatch(post.HTML, -1) {
			u, err := url.Parse(html.UnescapeString(match[1]))
			if err == nil && h.isSignedStore(u) && strings.HasSuffix(strings.TrimSuffix(u.Path, path.Ext(u.Path)), id) {
				return u
			}
		}
	}
	return nil
}

// isSignedStore reports whether an address is where GitHub alone names the files. Anywhere
// else, someone whose comment does not count could put a picture of the same name.
func (h *Hub) isSignedStore(u *url.URL) bool {
	if h.isGitHubCom() {
		return u.Scheme == "https" && u.Host == "private-user-images.githubusercontent.com"
	}
	return u.Scheme == "https" && u.Host == "media."+h.web.Host ||
		sameOrigin(u, h.web) && strings.HasPrefix(path.Clean(u.Path), h.web.Path+"/storage/")
}
