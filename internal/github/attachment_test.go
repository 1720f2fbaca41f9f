package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

const png = "\x89PNG\r\n\x1a\n"

func TestIsAttachment(t *testing.T) {
	t.Parallel()
	public, private := must(New(Options{}))(t), must(New(Options{URL: "https://git.example"}))(t)
	for address, want := range map[string]*Hub{
		"https://github.com/user-attachments/assets/1a2b":              public,
		"https://github.com/acme/shop/assets/7/1a2b":                   public,
		"https://private-user-images.githubusercontent.com/7/a.png":    public,
		"https://git.example/storage/user/7/files/1a2b":                private,
		"http://github.com/user-attachments/assets/1a2b":               nil,
		"https://github.com:8443/user-attachments/assets/1a2b":         nil,
		"https://github.com@elsewhere.example/user-attachments/assets": nil,
		"https://me@github.com/user-attachments/assets/1a2b":           nil,
		"https://notgithubusercontent.com/a.png":                       nil,
		"https://a.githubusercontent.com.elsewhere.example/a.png":      nil,
		"https://github.com/user-attachments/assets/../../settings":    nil,
		"https://github.com/user-attachments/assets/%2e%2e/x":          nil,
		"https://github.com/acme/vault/raw/main/plan.png":              nil,
		"https://git.example/api/v3/assets/7/1a2b":                     nil,
		"/user-attachments/assets/1a2b":                                nil,
	} {
		got := []bool{public.IsAttachment(address), private.IsAttachment(address)}
		equal(t, address, got, []bool{want == public, want == private})
	}
	for address, want := range map[string]bool{
		"https://github-production-user-asset-6210df.s3.amazonaws.com/7/a.png": true,
		"https://github-production-user-asset-mine.s3.amazonaws.com/7/a.png":   false,
	} {
		equal(t, address, public.isAttachmentStore(must(url.Parse(address))(t)), want)
	}
}

func TestImagesAreTypedByTheirBytes(t *testing.T) {
	w := newWorld(t)
	for format, content := range map[string]string{
		"png": png, "jpeg": "\xff\xd8\xff\xe0", "gif": "GIF89a", "webp": "RIFF\x00\x00\x00\x00WEBPVP8 ",
	} {
		got := must(w.client.Attachment(t.Context(), w.Attach("text/plain", []byte(content))))(t)
		equal(t, format, got, Attachment{Format: format, Data: []byte(content)})
	}
	for _, content := range []string{"<html>", "<svg/>", "png", "", png + strings.Repeat("x", maxAttachmentSize)} {
		wantIs(t, errorOf(w.client.Attachment(t.Context(), w.Attach("image/png", []byte(content)))), ErrUnusable)
	}
	wantIs(t, errorOf(w.client.Attachment(t.Context(), w.URL+"/user-attachments/assets/dead")), ErrNotFound)
}

func TestImagesComeFromGitHubAlone(t *testing.T) {
	w := newWorld(t)
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("contacted") }))
	defer other.Close()
	elsewhere := other.URL + "/user-attachments/assets/1"
	wantIs(t, errorOf(w.client.Attachment(t.Context(), elsewhere)), ErrUnusable)
	w.failNth(1, sim.Fault{Status: 302, Header: header("Location", elsewhere)})
	wantIs(t, errorOf(w.client.Attachment(t.Context(), w.Attach("image/png", []byte(png)))), ErrUnusable)
}

func TestDownloadsSendNoTokenAlongARedirect(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stored := r.URL.Path == "/stored"
		equal(t, "token sent to "+r.URL.Path, r.Header.Get("Authorization") != "", !stored)
		if !stored {
			http.Redirect(w, r, "http://"+r.Host+"/stored", http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, png+"end")
	}))
	defer server.Close()
	client := must(New(Options{URL: server.URL, Token: secret.New("made-up")}))(t).Repo(1, "acme/shop")
	equal(t, "format", must(client.Attachment(t.Context(), server.URL+"/user-attachments/assets/1"))(t).Format, "png")
	equal(t, "log", must(client.JobLog(t.Context(), 1, 3))(t), "end")
}

func TestALogThatCannotBeFetchedIsNoOutage(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "ftp://"+r.Host+"/stored", http.StatusFound)
	}))
	defer server.Close()
	client := must(New(Options{URL: server.URL, Token: secret.New("made-up")}))(t).Repo(1, "acme/shop")
	wantIs(t, errorOf(client.JobLog(t.Context(), 1, 3)), ErrNotFound)
}
