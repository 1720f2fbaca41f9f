package github

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	lfsBatchSuffix  = ".git/info/lfs/objects/batch"
	lfsDownloadPath = "/lfs-objects/" // followed by the repository's id and the oid
	lfsType         = "application/vnd.git-lfs+json"
	// lfsGrantHeader is not Authorization, so that it cannot overwrite, and so hide, a token sent along.
	lfsGrantHeader = "X-Download-Grant"
	maxLFSBatch    = 100
)

type lfsObject struct {
	content string
	grant   string // what a download has to send in lfsGrantHeader
}

type lfsRequestJSON struct {
	Operation string           `json:"operation"`
	Objects   []lfsPointerJSON `json:"objects"`
}

type lfsPointerJSON struct {
	OID  string `json:"oid"`
	Size int    `json:"size"`
}

type lfsReplyJSON struct {
	Transfer string          `json:"transfer"`
	Objects  []lfsObjectJSON `json:"objects"`
}

type lfsObjectJSON struct {
	lfsPointerJSON
	Actions map[string]lfsActionJSON `json:"actions,omitempty"`
	Error   *lfsErrorJSON            `json:"error,omitempty"`
}

type lfsActionJSON struct {
	Href   string            `json:"href"`
	Header map[string]string `json:"header"`
}

type lfsErrorJSON struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// StoreLFS puts content into the repository's Git LFS storage, and returns the
// pointer to commit in its place.
func (r *Repo) StoreLFS(content string) (pointer string) {
	defer r.s.lock()()
	oid := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	if _, stored := r.lfs[oid]; !stored {
		r.lfs[oid] = lfsObject{content: content, grant: rand.Text()}
	}
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oid, len(content))
}

func (s *Server) serveLFSBatch(c *call) {
	name := strings.TrimSuffix(strings.TrimPrefix(c.http.URL.Path, "/"), lfsBatchSuffix)
	if _, admitted := s.admitGit(c, name); !admitted {
		return
	}
	defer s.lock()()
	c.send(lfsBatch(c))
	c.out.header.Set("Content-Type", lfsType)
}

func lfsBatch(c *call) reply {
	var request lfsRequestJSON
	switch {
	case !strings.Contains(c.http.Header.Get("Accept"), lfsType):
		return refuse(http.StatusNotAcceptable, "The Accept header must be "+lfsType)
	case json.Unmarshal(c.body, &request) != nil:
		return badJSON()
	case request.Operation != "download":
		return refuse(http.StatusUnprocessableEntity, "The simulator serves only the operation download")
	case len(request.Objects) > maxLFSBatch:
		return refuse(http.StatusRequestEntityTooLarge, fmt.Sprintf("More than %d objects specified.", maxLFSBatch))
	}
	return ok(lfsReplyJSON{Transfer: "basic", Objects: mapped(request.Objects, c.repo.offerLFS)})
}

func (r *Repo) offerLFS(pointer lfsPointerJSON) lfsObjectJSON {
	offer := lfsObjectJSON{lfsPointerJSON: pointer}
	object, stored := r.lfs[pointer.OID]
	if !stored {
		offer.Error = &lfsErrorJSON{Code: http.StatusNotFound, Message: "Object does not exist on the server"}
		return offer
	}
	offer.Actions = map[string]lfsActionJSON{"download": {
		Href:   fmt.Sprintf("%s%s%d/%s", r.s.URL, lfsDownloadPath, r.ID, pointer.OID),
		Header: map[string]string{lfsGrantHeader: object.grant},
	}}
	return offer
}

// serveLFSDownload stands for GitHub's storage, another host, which no token should reach.
func (s *Server) serveLFSDownload(c *call) {
	defer s.lock()()
	object, stored := s.lfsObjectAt(c.http.URL.Path)
	switch {
	case c.HasCredential:
		http.Error(c.out, "Send only the headers that the batch reply gave.", http.StatusBadRequest)
	case !stored:
		http.NotFound(c.out, c.http)
	case c.http.Header.Get(lfsGrantHeader) != object.grant:
		http.Error(c.out, "Send the headers that the batch reply gave.", http.StatusForbidden)
	default:
		c.out.header.Set("Content-Type", "application/octet-stream")
		c.out.body.WriteString(object.content)
	}
}

func (s *Server) lfsObjectAt(path string) (object lfsObject, stored bool) {
	number, oid, _ := strings.Cut(strings.TrimPrefix(path, lfsDownloadPath), "/")
	id, _ := strconv.ParseInt(number, 10, 64)
	if repo := s.reposByID[id]; repo != nil && !repo.deleted {
		object, stored = repo.lfs[oid]
	}
	return object, stored
}
