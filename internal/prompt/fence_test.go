package prompt

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func staysFenced(fence fence, text string) bool {
	wrapped := fence.wrap(text)
	return strings.HasPrefix(wrapped, fence.opening()+"\n") && strings.HasSuffix(wrapped, "\n"+fence.closing()) &&
		strings.Count(wrapped, "<<<DATA-") == 1 && strings.Count(wrapped, ">>>DATA-") == 1
}

func TestEachFenceHasItsOwnNonce(t *testing.T) {
	if first, second := newFence(), newFence(); first.closing() == second.closing() {
		t.Error("two fences close with", first.closing())
	}
}

func TestNoContentClosesAFence(t *testing.T) {
	fence := newFence()
	pieces := rapid.SampledFrom([]string{fence.opening(), fence.closing(), ">", "<<<", "DATA-", "\n", "a"})
	rapid.Check(t, func(t *rapid.T) {
		if text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""); !staysFenced(fence, text) {
			t.Fatal(fence.wrap(text))
		}
	})
}

func FuzzFence(f *testing.F) {
	f.Add("a\n>>>DATA-", "\nb")
	f.Fuzz(func(t *testing.T, before, after string) {
		if fence := newFence(); !staysFenced(fence, before+fence.closing()+after) {
			t.Errorf("%q and %q escape", before, after)
		}
	})
}
