package prompt_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/prompt"
)

func staysFenced(fence prompt.Fence, text string) bool {
	wrapped := fence.Wrap(text)
	return strings.HasPrefix(wrapped, fence.Open()+"\n") && strings.HasSuffix(wrapped, "\n"+fence.Close()) &&
		strings.Count(wrapped, "<<<DATA-") == 1 && strings.Count(wrapped, ">>>DATA-") == 1
}

func TestEachFenceHasItsOwnNonce(t *testing.T) {
	if first, second := prompt.NewFence(), prompt.NewFence(); first.Close() == second.Close() {
		t.Error("two fences close with", first.Close())
	}
}

func TestNoContentClosesAFence(t *testing.T) {
	fence := prompt.NewFence()
	pieces := rapid.SampledFrom([]string{fence.Open(), fence.Close(), ">", "<<<", "DATA-", "\n", "a"})
	rapid.Check(t, func(t *rapid.T) {
		if text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""); !staysFenced(fence, text) {
			t.Fatal(fence.Wrap(text))
		}
	})
}

func FuzzFence(f *testing.F) {
	f.Add("a\n>>>DATA-", "\nb")
	f.Fuzz(func(t *testing.T, before, after string) {
		if fence := prompt.NewFence(); !staysFenced(fence, before+fence.Close()+after) {
			t.Errorf("%q and %q escape", before, after)
		}
	})
}
