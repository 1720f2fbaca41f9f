package gitwt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/work"
)

const (
	lfsMediaType = "application/vnd.git-lfs+json"
	lfsBatchSize = 100
	// slowestLFS is the rate, in bytes a second, below which a download counts as stalled.
	slowestLFS = 50 << 10
)

// lfsObject is the server's answer about one pointer.
type lfsObject struct {
	OID     string `json:"oid"`
	Actions struct {
		Download struct {
			Href   string            `json:"href"`
			Header map[string]string `json:"header"`
		} `json:"download"`
	} `json:"actions"`
}

// LacksLFS returns the pointers whose content the mirror does not hold.
func (m *Mirror) LacksLFS(pointers []Pointer) []Pointer {
	now := time.Now()
	held := func(p Pointer) bool { return os.Chtimes(m.largeFile(p), now, now) == nil } // which also keeps it from pruning
	return slices.DeleteFunc(slices.Clone(pointers), held)
}

// FetchLFS downloads the content of pointers, as far as the server has it.
func (m *Mirror) FetchLFS(ctx context.Context, remote Remote, pointers []Pointer) error {
	for batch := range slices.Chunk(pointers, lfsBatchSize) {
		if err := m.fetchBatch(ctx, remote, batch); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) fetchBatch(ctx context.Context, remote Remote, pointers []Pointer) error {
	objects, err := m.locateLFS(ctx, remote, pointers)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(m.largeDir(), 0o700); err != nil {
		return fileError("make room for LFS files", err)
	}
	var downloads errgroup.Group
	downloads.SetLimit(8)
	for _, p := range pointers {
		if at := slices.IndexFunc(objects, func(o lfsObject) bool { return o.OID == p.OID && o.Actions.Download.Href != "" }); at >= 0 {
			downloads.Go(func() error { return m.download(ctx, p, objects[at]) })
		}
	}
	return downloads.Wait()
}

func (m *Mirror) locateLFS(ctx context.Context, remote Remote, pointers []Pointer) ([]lfsObject, error) {
	defer work.WaitingFor(ctx, gitServer)()
	ctx, cancel := context.WithTimeout(ctx, m.store.stall)
	defer cancel()
	request, err := json.Marshal(struct {
		Operation string    `json:"operation"`
		Objects   []Pointer `json:"objects"`
	}{"download", pointers})
	if err != nil {
		return nil, err
	}
	header := map[string]string{"Accept": lfsMediaType, "Content-Type": lfsMediaType}
	if !remote.Token.IsZero() {
		header["Authorization"] = remote.authorization()
	}
	body, err := requestLFS(ctx, http.MethodPost, remote.URL+"/info/lfs/objects/batch", header, request)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	var answer struct {
		Objects []lfsObject `json:"objects"`
	}
	if err := json.NewDecoder(io.LimitReader(body, maxOutput)).Decode(&answer); err != nil {
		return nil, ErrUnavailable
	}
	return answer.Objects, nil
}

func (m *Mirror) download(ctx context.Context, p Pointer, object lfsObject) error {
	defer work.WaitingFor(ctx, gitServer)()
	ctx, cancel := context.WithTimeout(ctx, m.store.stall+time.Duration(p.Size/slowestLFS)*time.Second)
	defer cancel()
	body, err := requestLFS(ctx, http.MethodGet, object.Actions.Download.Href, object.Actions.Download.Header, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.CreateTemp(m.largeDir(), "partial")
	if err != nil {
		return fileError("store an LFS file", err)
	}
	defer os.Remove(file.Name())
	whole, err := p.matches(io.TeeReader(body, file))
	_, diskFailed := errors.AsType[*os.PathError](errors.Join(err, file.Close()))
	switch {
	case diskFailed:
		return fileError("store an LFS file", cmp.Or(err, ErrDiskFull))
	case err != nil:
		return ErrUnavailable
	case !whole: // the download came to its end, so another try would bring the same
		return fmt.Errorf("%w: Git LFS holds other content for %s", ErrNoFile, p.Path)
	}
	return fileError("store an LFS file", os.Rename(file.Name(), m.largeFile(p)))
}

// requestLFS keeps addresses out of its errors, since a download's is signed.
func requestLFS(ctx context.Context, method, url string, header map[string]string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, ErrUnavailable
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, ErrUnavailable
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	kind := ErrAccess
	// Git LFS answers 501, 507 and 509 for what lasts, such as a spent quota.
	temporary := []int{http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	if slices.Contains(temporary, response.StatusCode) || response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0" {
		kind = ErrUnavailable
	}
	return nil, fmt.Errorf("%w (Git LFS: %s)", kind, response.Status)
}
