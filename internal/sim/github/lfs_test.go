package github_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/sim/github"
)

type lfsOffer struct {
	Actions struct {
		Download struct {
			Href   string
			Header map[string]string
		}
	}
	Error struct{ Code int }
}

// send sends a request with only the given headers.
func (f *fixture) send(method, url, body string, header map[string]string) answer {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	for name, value := range header {
		req.Header.Set(name, value)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if err != nil {
		f.t.Fatal(err)
	}
	return answer{resp.StatusCode, resp.Header, string(reply)}
}

func (f *fixture) lfsBatch(operation string, pointers ...string) (status int, offers []lfsOffer) {
	f.t.Helper()
	var objects []string
	for _, pointer := range pointers {
		var oid string
		var size int
		if _, err := fmt.Sscanf(pointer, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", &oid, &size); err != nil {
			f.t.Fatalf("%q is no pointer: %v", pointer, err)
		}
		objects = append(objects, fmt.Sprintf(`{"oid":%q,"size":%d}`, oid, size))
	}
	header := map[string]string{"Accept": "application/vnd.git-lfs+json"}
	if f.token != "" {
		header["Authorization"] = "Bearer " + f.token
	}
	body := fmt.Sprintf(`{"operation":%q,"objects":[%s]}`, operation, strings.Join(objects, ","))
	got := f.send(http.MethodPost, f.repo.CloneURL()+"/info/lfs/objects/batch", body, header)
	var reply struct{ Objects []lfsOffer }
	if got.status == http.StatusOK {
		if err := json.Unmarshal([]byte(got.body), &reply); err != nil {
			f.t.Fatal(err)
		}
	}
	return got.status, reply.Objects
}

func TestLFSDownload(t *testing.T) {
	f := setup(t)
	const content = "\x00a picture"
	f.repo.Commit(f.me, "trunk", "Add a picture", github.Files{"a.png": f.repo.StoreLFS(content)})
	elsewhere := f.AddRepo("acme/other", github.RepoOptions{}).StoreLFS("another picture")
	_, offers := f.lfsBatch("download", f.clone().succeeds("show", "HEAD:a.png"), elsewhere)
	if len(offers) != 2 {
		t.Fatalf("offers = %+v", offers)
	}
	equal(t, "an unknown object", offers[1].Error.Code, http.StatusNotFound)

	link := offers[0].Actions.Download
	f.Once(github.RouteLFSDownload, github.Fault{Status: http.StatusBadGateway})
	equal(t, "with a fault", f.send(http.MethodGet, link.Href, "", link.Header).status, http.StatusBadGateway)
	equal(t, "content", f.send(http.MethodGet, link.Href, "", link.Header).body, content)
	equal(t, "without the header", f.send(http.MethodGet, link.Href, "", nil).status, http.StatusForbidden)
	link.Header["Authorization"] = "Bearer " + f.token
	equal(t, "with the token too", f.send(http.MethodGet, link.Href, "", link.Header).status, http.StatusBadRequest)
}

func TestLFSBatchRefusals(t *testing.T) {
	f := setup(t)
	pointer := f.repo.StoreLFS("content")
	expect := func(what, operation string, objects, want int) {
		t.Helper()
		status, _ := f.lfsBatch(operation, slices.Repeat([]string{pointer}, objects)...)
		equal(t, what, status, want)
	}
	f.Once(github.RouteLFSBatch, github.Fault{Status: http.StatusBadGateway})
	expect("with a fault", "download", 1, http.StatusBadGateway)
	expect("a full batch", "download", 100, http.StatusOK)
	expect("one more", "download", 101, http.StatusRequestEntityTooLarge)
	expect("an upload", "upload", 1, http.StatusUnprocessableEntity)
	f.expect("POST "+f.repo.CloneURL()+"/info/lfs/objects/batch", "{}", http.StatusNotAcceptable)
	f.repo.Revoke(f.me)
	expect("without access", "download", 1, http.StatusNotFound)
	f.token, f.repo = "", f.AddRepo("acme/strict", github.RepoOptions{})
	expect("without a token", "download", 1, http.StatusUnauthorized)
	f.repo = f.AddRepo("acme/open", github.RepoOptions{Anonymous: true})
	expect("anonymously", "download", 1, http.StatusOK)
}
