package work

import (
	"errors"
	"fmt"
	"testing"
)

func TestPunctuationDoesNotDecideWhatIsTheRemedy(t *testing.T) {
	plain := errors.New("too long; too wide")
	for err, want := range map[error][2]string{
		plain:                 {"too long; too wide", ""},
		WithRemedy(plain, ""): {"too long; too wide", ""},
		fmt.Errorf("push: %w (git; 1)", WithRemedy(plain, "cut it; or fold it")): {"push: too long; too wide (git; 1)", "cut it; or fold it"},
	} {
		if cause, remedy := CauseAndRemedy(err); [2]string{cause, remedy} != want || !errors.Is(err, plain) {
			t.Errorf("%q gave %q and %q", err, cause, remedy)
		}
	}
}
