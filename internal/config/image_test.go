package config

import (
	"strings"
	"testing"
)

func TestImageNames(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0a", 32)
	for text, want := range map[string]string{
		"golang": "golang", " node:22-bookworm ": "node:22-bookworm", "docker://ghcr.io/acme/ci:2": "ghcr.io/acme/ci:2",
		"localhost:5000/ci" + digest: "localhost:5000/ci" + digest, "golang:1.26" + digest: "golang:1.26" + digest,
		"./Dockerfile": "", "Acme/CI": "", "golang:": "", "golang 1.26": "", "golang@sha256:abc": "", "ghcr.io/../x": "",
		"${{ matrix.image }}": "", "me:hunter2@ghcr.io/acme/ci": "",
	} {
		got, err := normalise("image", text)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %q and %v, want %q", text, got, err, want)
		}
	}
}
