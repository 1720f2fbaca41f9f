package work

import (
	"fmt"
	"testing"
)

func TestTailHoldsLittleMoreThanItsLimit(t *testing.T) {
	tail := Tail{Limit: 10}
	for n := range 10000 {
		fmt.Fprint(&tail, n)
	}
	if got := string(tail.Bytes()); got != "9799989999" || cap(tail.kept) > 100 {
		t.Errorf("gives %q and holds %d bytes", got, cap(tail.kept))
	}
}
