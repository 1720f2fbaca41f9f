package github

import (
	"crypto/rand"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

const (
	attachmentPath = "/user-attachments/assets/"
	signedPath     = "/storage/signed/1-"
	signature      = "made-up-signature"
	logPath        = "/job-logs/"
)

type attachment struct {
	contentType string
	content     []byte
	// in is the repository that it was dropped into, if that matters.
	in *Repo
}

// Attach stores a file as if it had been dropped into an issue, and returns its
// address. It is served with the given type, true or not.
func (s *Server) Attach(contentType string, content []byte) string {
	defer s.lock()()
	id := strings.ToLower(rand.Text())
	s.attachments[attachmentPath+id] = attachment{contentType: contentType, content: slices.Clone(content)}
	return s.URL + attachmentPath + id
}

// AttachFile is Attach for a file that is no picture, which keeps its name.
func (s *Server) AttachFile(name string, content []byte) string {
	defer s.lock()()
	path := fmt.Sprintf("/user-attachments/files/%d/%s", len(s.attachments)+1, name)
	s.attachments[path] = attachment{contentType: "application/octet-stream", content: slices.Clone(content)}
	return s.URL + path
}

// Attach stores a picture that was dropped into one of the repository's posts. If the repository
// is private, only a classic token is served it, and any other needs the address in the post's HTML.
func (r *Repo) Attach(content []byte) string {
	defer r.s.lock()()
	path := attachmentPath + strings.ToLower(rand.Text())
	r.s.attachments[path] = attachment{contentType: "image/png", content: slices.Clone(content), in: r}
	return r.s.URL + path
}

var markdownImage = regexp.MustCompile(`!\[[^\]]*\]\(([^)\s]+)\)`)

// html is a body as it is rendered, if the caller asks for that. Only its pictures are.
func (c *call) html(body string) string {
	if !strings.Contains(c.http.Header.Get("Accept"), ".html") {
		return ""
	}
	var out strings.Builder
	for _, match := range markdownImage.FindAllStringSubmatch(body, -1) {
		source := match[1]
		if id, attached := strings.CutPrefix(source, c.s.URL+attachmentPath); attached {
			source = c.s.URL + signedPath + id + ".png?v=1&jwt=" + signature
		}
		fmt.Fprintf(&out, `<img alt="" src="%s">`, html.EscapeString(source))
	}
	return "<p>" + out.String() + "</p>"
}

func (s *Server) serveDownload(c *call) {
	defer s.lock()()
	file, found := s.attachments[c.http.URL.Path]
	if id, signed := strings.CutPrefix(c.http.URL.Path, signedPath); signed {
		file, found = s.attachments[attachmentPath+strings.TrimSuffix(id, ".png")]
		found = found && c.query("jwt") == signature && !c.HasCredential
	} else if file.in != nil && file.in.opts.Private {
		found = c.token != nil && c.token.classic() && c.token.sees(file.in)
	}
	if !found {
		http.NotFound(c.out, c.http)
		return
	}
	c.out.header.Set("Content-Type", file.contentType)
	c.out.body.Write(file.content)
}
