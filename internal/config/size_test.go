package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
)

func TestSize(t *testing.T) {
	for text, want := range map[string]struct {
		bytes   config.Size
		written string
	}{
		"1b": {1, "1B"}, "500MB": {500e6, "500MB"}, "20GiB": {20 << 30, "20GiB"}, "20 gb": {20e9, "20GB"}, "2T": {2e12, "2TB"},
		"1.5Gi": {3 << 29, "1536MiB"}, "1.1GB": {11e8, "1100MB"}, "２０\u3000ＧＢ": {20e9, "20GB"}, "1024TiB": {1 << 50, "1024TiB"},
	} {
		if got := parse(t, "sandbox:\n  cache_size: "+text).Sandbox.CacheSize; got != want.bytes || got.String() != want.written {
			t.Errorf("%s gives %d, written %s, want %+v", text, got, got, want)
		}
	}
	for text, want := range map[string]string{
		"20": "not a size", "GB": "not a size", "-1GB": "not a size", "1,5GB": "not a size", "1e3MB": "not a size", "5iB": "not a size",
		"0GB": "out of range", "0.5B": "out of range", "1025TiB": "out of range", strings.Repeat("9", 400) + "B": "out of range",
	} {
		if _, err := config.Parse("f.yaml", []byte("sandbox:\n  cache_size: "+text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}
