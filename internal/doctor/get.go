package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// get returns the status of a request that carries a secret. It follows no
// redirect, and its errors leave the URL out.
func get(ctx context.Context, address string, header http.Header) (int, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return 0, errors.New("its address is not a URL")
	}
	maps.Copy(request.Header, header)
	client := http.Client{
		Timeout:       15 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, work.WithoutURL(err)
	}
	defer response.Body.Close()
	return response.StatusCode, nil
}

func statusText(status int) string { return fmt.Sprintf("%d %s", status, http.StatusText(status)) }
