package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyRootAndItsOwnerAdministerAService(t *testing.T) {
	dir, owner := t.TempDir(), os.Geteuid()
	if !administers(dir, owner) || !administers(dir, 0) {
		t.Error("the owner or root is kept out")
	}
	if administers(dir, owner+1) || administers(filepath.Join(dir, "absent"), 0) {
		t.Error("another user is sent to the service, or root to one that is not installed")
	}
}
