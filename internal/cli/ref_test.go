package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/api/client"
)

func TestAnUpdateWithoutAnItemIsNotToldToGetALabel(t *testing.T) {
	daemon := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"items":[]}`)
	}))
	defer daemon.Close()
	_, err := itemPath(t.Context(), client.Client{URL: daemon.URL}, "acme/app#7")
	if said := fmt.Sprint(err); !strings.Contains(said, "gets one when its turn comes") || strings.Contains(said, "label it") {
		t.Error(said)
	}
}
