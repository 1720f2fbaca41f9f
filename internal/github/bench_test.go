package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

// BenchmarkIdlePoll polls 1,000 repositories in turn, and reports the heap that
// each of them keeps.
func BenchmarkIdlePoll(b *testing.B) {
	const repos = 1000
	entry := fmt.Sprintf(`{"number": 1, "body": %q}`, strings.Repeat("x", 4000))
	body := []byte("[" + strings.Repeat(entry+",", recentPageSize-1) + entry + "]")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Etag", `W/"`+strings.Repeat("e", 64)+`"`)
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		_, _ = w.Write(body)
	}))
	defer server.Close()
	hub, err := New(Options{URL: server.URL, Token: secret.New("made-up")})
	if err != nil {
		b.Fatal(err)
	}

	before := liveHeap()
	cursors := make([]Cursor, repos)
	poll := func(n int) {
		listing, err := hub.Repo(int64(n+1), "acme/shop").Recent(b.Context(), cursors[n])
		if err != nil {
			b.Fatal(err)
		}
		cursors[n] = listing.Next
	}
	for n := range repos {
		poll(n)
	}
	kept := liveHeap() - before
	for n := 0; b.Loop(); n++ {
		poll(n % repos)
	}
	b.ReportMetric(kept/repos, "B/repo")
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
