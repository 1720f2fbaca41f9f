package console_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// visitor uses the Console over plain HTTP, with cookies of their own.
type visitor struct {
	t      testing.TB
	base   string
	client *http.Client
}

// page is the reply at the end of any redirects.
type page struct {
	t      testing.TB
	status int
	path   string
	header http.Header
	html   string
}

func stranger(tb testing.TB, base string) visitor {
	tb.Helper()
	return visitor{t: tb, base: base, client: &http.Client{Jar: rig.Must(cookiejar.New(nil))}}
}

func signInLink(d *rig.Daemon) string { return strings.TrimSpace(d.Run("open")) }

func codeOf(link string) url.Values { return rig.Must(url.Parse(link)).Query() }

func operator(d *rig.Daemon) visitor {
	v := stranger(d.T, d.API.URL)
	v.post("/signin", codeOf(signInLink(d))).is(http.StatusOK, "Inbox")
	return v
}

func (v visitor) request(method, path string, form url.Values) *http.Request {
	request := rig.Must(http.NewRequestWithContext(v.t.Context(), method, v.base+path, strings.NewReader(form.Encode())))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

func (v visitor) send(request *http.Request) page {
	v.t.Helper()
	response, err := v.client.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	body := rig.Must(io.ReadAll(response.Body))
	return page{t: v.t, status: response.StatusCode, path: response.Request.URL.Path, header: response.Header, html: string(body)}
}

func (v visitor) get(path string) page {
	v.t.Helper()
	return v.send(v.request(http.MethodGet, path, nil))
}

func (v visitor) post(path string, form url.Values) page {
	v.t.Helper()
	return v.send(v.request(http.MethodPost, path, form))
}

// highlight is what colours part of a line in a diff or in output.
var highlight = regexp.MustCompile(`</?mark>|<span class="ansi[^"]*">([^<]*)</span>`)

func (p page) is(status int, texts ...string) page {
	p.t.Helper()
	rig.Equal(p.t, "the status of "+p.path, p.status, status)
	rig.Contains(p.t, p.path, html.UnescapeString(highlight.ReplaceAllString(p.html, "$1")), texts...)
	return p
}

// lacks looks at the HTML as it was sent.
func (p page) lacks(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.html, text) {
			p.t.Errorf("%s holds %q", p.path, text)
		}
	}
}

func approvalPath(request view.Approval) string { return fmt.Sprintf("/approvals/%d", request.ID) }

func itemPath(id int64) string { return fmt.Sprintf("/items/%d", id) }

func approve(request view.Approval) url.Values {
	return url.Values{"decision": {"approved"}, "digest": {request.Digest}}
}

func statusOf(d *rig.Daemon, request view.Approval) work.RequestStatus {
	return rig.Get[view.Approval](d, approvalPath(request)).Status
}
