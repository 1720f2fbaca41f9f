package gateway

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// checkAnswerer refuses a reply that is not the service's own, such as that of a company's sign-in page.
// It would pass for a success and be charged, and an agent would follow a redirect past the gateway.
func checkAnswerer(response *http.Response) error {
	const redirects, successes = 3, 2
	switch response.StatusCode / 100 {
	case redirects:
		if to, err := response.Location(); err == nil {
			return fmt.Errorf("its address redirects to %s://%s%s", to.Scheme, to.Host, to.EscapedPath()) // the rest may hold a secret
		}
	case successes:
		if isWebPage(response) {
			return errors.New("its address answers with a web page")
		}
	}
	return nil
}

// isWebPage also looks at the body, since some servers call everything HTML. The body can still be read whole.
func isWebPage(response *http.Response) bool {
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return false
	}
	body := bufio.NewReader(response.Body)
	response.Body = struct {
		io.Reader
		io.Closer
	}{body, response.Body}
	start, _ := body.Peek(64) // a shorter body says as much
	return bytes.HasPrefix(bytes.TrimLeft(start, "\uFEFF \t\r\n"), []byte("<"))
}
