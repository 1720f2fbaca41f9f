package console

import (
	"testing"
)

func TestSigningInLeadsNowhereElse(t *testing.T) {
	for path, want := range map[string]string{
		"/items?q=a": "/items?q=a", "": "/", "//a.test": "/", `/\a.test`: "/", "/\t/a.test": "/", "https://a.test/": "/",
	} {
		if got := localPath(path); got != want {
			t.Errorf("%q: got %q, want %q", path, got, want)
		}
	}
}
