package github

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	attachmentPath = "/user-attachments/assets/"
	logPath        = "/job-logs/"
)

type attachment struct {
	contentType string
	content     []byte
}

// Attach stores a file as if it had been dropped into an issue, and returns its
// address. It is served with the given type, true or not.
func (s *Server) Attach(contentType string, content []byte) string {
	defer s.lock()()
	id := strings.ToLower(rand.Text())
	s.attachments[attachmentPath+id] = attachment{contentType, slices.Clone(content)}
	return s.URL + attachmentPath + id
}

// AttachFile is Attach for a file that is no picture, which keeps its name.
func (s *Server) AttachFile(name string, content []byte) string {
	defer s.lock()()
	path := fmt.Sprintf("/user-attachments/files/%d/%s", len(s.attachments)+1, name)
	s.attachments[path] = attachment{"application/octet-stream", slices.Clone(content)}
	return s.URL + path
}

func (s *Server) serveDownload(c *call) {
	defer s.lock()()
	file, found := s.attachments[c.http.URL.Path]
	if !found {
		http.NotFound(c.out, c.http)
		return
	}
	c.out.header.Set("Content-Type", file.contentType)
	c.out.body.Write(file.content)
}
