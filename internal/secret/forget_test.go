package secret_test

import (
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
)

func TestMaskerLeavesOrdinaryWordsAndExpiredTokens(t *testing.T) {
	var masker secret.Masker
	masker.AddUntil(secret.New("expired-token"), time.Now().Add(-time.Second))
	masker.AddUntil(secret.New("current-token"), time.Now().Add(time.Hour))
	masker.Add(secret.New("postgres"), secret.New("postgres1"))

	got := masker.Mask("expired-token current-token postgres postgres1")
	if want := "expired-token [secret] postgres [secret]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueThatIsPartOfANameIsNeverMasked(t *testing.T) {
	var masker secret.Masker
	masker.Add(secret.New("acme-corp"), secret.New("acme-corp/app-password"))
	masker.Exempt("Acme-Corp/app")
	masker.Add(secret.New("acme-corp"))

	got := masker.Mask("acme-corp/app acme-corp/app-password")
	if want := "acme-corp/app [secret]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
