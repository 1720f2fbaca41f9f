package cli

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/suggest"
)

func TestAnImageOnACompanysRegistrySaysWhatItNeeds(t *testing.T) {
	for image, want := range map[string]bool{"corp.test:5000/ci/node:22": true, "node:22": false, "ghcr.io/acme/ci": false} {
		text := suggestionText(suggest.Suggestion{Image: suggest.Entry{Text: image}})
		if strings.Contains(text, "sandbox.allow_hosts") != want || strings.Contains(text, "add corp.test:5000 to") != want {
			t.Errorf("%s: got %q", image, text)
		}
	}
}
