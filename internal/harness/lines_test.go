package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestLongLineLosesOnlyItsLongMembers(t *testing.T) {
	const limit = 60
	rapid.Check(t, func(t *rapid.T) {
		tricky := rapid.StringOf(rapid.RuneFrom([]rune(`a,{}[]"\`)))
		members := rapid.MapOf(rapid.StringMatching(`[a-z]{1,3}`), rapid.SliceOfN(tricky, 0, 3)).Draw(t, "members")
		line, _ := json.Marshal(members)

		var kept map[string][]string
		splitter := Lines{memberLimit: limit, lineLimit: 1 << 20, emit: func(line []byte, _ bool) {
			if err := json.Unmarshal(line, &kept); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
		}}
		_, _ = splitter.Write(append(line, '\n'))
		for name, value := range members {
			encoded, _ := json.Marshal(value)
			got, ok := kept[name]
			if size := len(name) + len(`"":`) + len(encoded); size != limit && ok != (size < limit) || ok && !slices.Equal(got, value) {
				t.Fatalf("member %s of %d bytes: kept %t as %q", name, size, ok, got)
			}
		}
	})
}

func TestHugeLinesKeepMemoryBoundedAndTheirSmallMembers(t *testing.T) {
	var last string
	s := NewLines(func(line []byte, _ bool) { last = string(line) })
	const scale = 64 // the race detector needs seconds for the true sizes
	s.memberLimit, s.lineLimit = s.memberLimit/scale, s.lineLimit/scale
	write := func(text string, size int) {
		piece := []byte(strings.Repeat(text, 1<<10))
		for range size / scale / len(piece) {
			_, _ = s.Write(piece)
		}
		if len(s.line) > (maxLine+maxMember)/scale {
			t.Fatalf("%d bytes are held of a line of %q", len(s.line), text)
		}
	}
	fmt.Fprint(s, "{")
	write(`"a":1,`, maxLine+2*maxMember)
	fmt.Fprint(s, "\n"+`{"result":"`)
	write("x", 2*maxMember)
	fmt.Fprint(s, `","type":"result"}`)
	if s.Flush(); last != `{"type":"result"}` {
		t.Errorf("the last line is %.100q", last)
	}
}
