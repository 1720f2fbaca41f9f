package rig

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Deliver sends a webhook as GitHub would, signed with key.
func (d *Daemon) Deliver(key, event, body string) (status int, answer string) {
	d.T.Helper()
	request := Must(http.NewRequestWithContext(d.T.Context(), http.MethodPost, d.API.URL+"/webhooks/github", strings.NewReader(body)))
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(body))
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	request.Header.Set("X-Github-Event", event)
	if strings.HasPrefix(body, "payload=") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return Send(request)
}

// Send makes a request and reads its answer.
func Send(request *http.Request) (status int, body string) {
	response := Must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(Must(io.ReadAll(response.Body)))
}
