package db

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

func TestASecretIsMaskedInEveryKindOfArgument(t *testing.T) {
	t.Parallel()
	const token = "made-up-Token-1234"
	s := storable{masker: new(secret.Masker)}
	s.masker.Add(secret.New(token))
	for _, arg := range []any{token, []string{token}, work.Description{Summary: token}, &work.Draft{Summary: token}} {
		if stored := fmt.Sprintf("%s", s.clean([]any{arg})[0]); strings.Contains(stored, token) {
			t.Errorf("a %T is stored as %s", arg, stored)
		}
	}
	for _, arg := range []any{nil, 7, time.Unix(0, 0), (*work.Draft)(nil)} {
		if stored := s.clean([]any{arg})[0]; stored != arg {
			t.Errorf("%#v is stored as %#v", arg, stored)
		}
	}
}
