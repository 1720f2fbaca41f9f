package testrun

import (
	"fmt"
	"hash/crc32"
	"strings"
)

const (
	sampleBytes     = 64 << 10
	differenceBytes = 2000 // for each side
)

// Digest sums the hashes of a log's lines, so that their order does not matter. The hashes are spread
// over many sums. If a line's sum is the same in two logs, both have that line.
type Digest [64]uint32

// hashLine hashes a line's shape. It is zero for a line that has only parts which differ between any two runs.
func hashLine(line string, scratch *[]byte) uint32 {
	*scratch = appendShape((*scratch)[:0], line)
	// A checksum is linear, so unmixed the changes to two lines could cancel out.
	hash := crc32.ChecksumIEEE(*scratch) * 0x9e3779b1
	return hash ^ hash>>15
}

func (d *Digest) sumOf(hash uint32) *uint32 { return &d[hash%uint32(len(d))] }

// shapes digests a log, and keeps the first line of each shape while there is room.
type shapes struct {
	digest  Digest
	sample  strings.Builder
	sampled map[uint32]bool
	scratch []byte
}

func (s *shapes) read(line string, important bool) {
	hash := hashLine(line, &s.scratch)
	*s.digest.sumOf(hash) += hash
	if room := sampleBytes - s.sample.Len(); room < 0 || room < sampleBytes/2 && !important || len(line) > maxShownLine || s.sampled[hash] {
		return
	}
	if s.sampled == nil {
		s.sampled = map[uint32]bool{}
	}
	s.sampled[hash] = true
	s.sample.WriteString(line + "\n")
}

// Difference lists the lines that only the base printed (-) and those that only the change did (+).
// It is empty if the two differ in no more than any two runs do: times, directories, addresses, line numbers and order.
func Difference(base, change Output) string {
	if base.Digest == change.Digest {
		return ""
	}
	before, after := knownLines(base), knownLines(change)
	differs := func(hash uint32) bool { return *base.Digest.sumOf(hash) != *change.Digest.sumOf(hash) }
	if listing := onlyIn("- ", before, after, differs) + onlyIn("+ ", after, before, differs); listing != "" {
		return strings.TrimSuffix(listing, "\n")
	}
	return "[the outputs differ in lines that were left out]"
}

type hashedLine struct {
	hash uint32
	text string
}

func knownLines(output Output) []hashedLine {
	var (
		lines   []hashedLine
		scratch []byte
	)
	seen := map[uint32]bool{0: true}
	for line := range strings.SplitSeq(output.Sample+output.Text, "\n") {
		if output.Sample != "" && strings.HasSuffix(line, " bytes left out]") {
			continue
		}
		// Repeats can be counted only in a log that is whole.
		if hash := hashLine(line, &scratch); !seen[hash] {
			lines, seen[hash] = append(lines, hashedLine{hash, line}), output.Sample != ""
		}
	}
	return lines
}

// onlyIn lists, each after sign, the lines that others lacks.
func onlyIn(sign string, lines, others []hashedLine, differs func(hash uint32) bool) string {
	unmatched := map[uint32]int{}
	for _, line := range others {
		unmatched[line.hash]++
	}
	var listing strings.Builder
	more := 0
	for _, line := range lines {
		if unmatched[line.hash]--; unmatched[line.hash] >= 0 || !differs(line.hash) {
			continue
		}
		if text := sign + shorten(line.text) + "\n"; listing.Len()+len(text) <= differenceBytes {
			listing.WriteString(text)
		} else {
			more++
		}
	}
	if more > 0 {
		fmt.Fprintf(&listing, "%s[%d more lines]\n", sign, more)
	}
	return listing.String()
}
