package inspect

import (
	"bytes"
	"context"
	"iter"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
)

// A long text is read in passages, because the rules take far more memory than what they read.
// The passages overlap by more than any secret is long.
const (
	passageBytes = 256 << 10
	overlapBytes = 16 << 10
	// maxRuledBinary is how much of a binary file the rules read. Known values are sought in all of it.
	maxRuledBinary = 1 << 20
)

// passage is text that a change adds.
type passage struct {
	path string
	line int // of its start; zero for a name or a binary file
	text string
	kind passageKind
}

type passageKind int

const (
	addedLines passageKind = iota
	fileName
	binaryStart
	binaryRest
)

// addedPassages yields the new names, runs of added lines and changed binary files.
func addedPassages(ctx context.Context, mirror *gitwt.Mirror, files []gitwt.FileDiff) (iter.Seq[passage], error) {
	var binaries []string
	for _, file := range files {
		if file.Binary && file.BlobID() != "" {
			binaries = append(binaries, file.BlobID())
		}
	}
	contents, err := mirror.ReadBlobs(ctx, binaries)
	return func(yield func(passage) bool) {
		for _, file := range files {
			named := file.Status == gitwt.Added || file.Status == gitwt.Renamed
			if named && !yield(passage{path: file.Path, text: file.Path, kind: fileName}) ||
				!yieldBinary(file.Path, contents[file.BlobID()], yield) || !yieldAdded(file, yield) {
				return
			}
		}
	}, err
}

func yieldBinary(path string, content []byte, yield func(passage) bool) bool {
	for at := 0; at < len(content); at += passageBytes {
		text, kind := string(content[at:min(at+passageBytes+overlapBytes, len(content))]), binaryStart
		if at >= maxRuledBinary {
			kind = binaryRest
		}
		// Without its NULs, text in UTF-16 reads as plain text; with them, neighbouring strings stay apart.
		if !yield(passage{path: path, text: text, kind: kind}) || !yield(passage{path: path, text: strings.ReplaceAll(text, "\x00", ""), kind: kind}) {
			return false
		}
	}
	return true
}

func yieldAdded(file gitwt.FileDiff, yield func(passage) bool) bool {
	var run []byte
	first := 0
	flush := func() bool { return len(run) == 0 || yield(passage{path: file.Path, line: first, text: string(run)}) }
	next := 0 // the number of the line that would continue the run
	for line := range file.Lines() {
		switch {
		case !line.IsAdded():
			continue
		case line.New != next:
			if !flush() {
				return false
			}
			run, first = run[:0], line.New
		case len(run) >= passageBytes:
			if !flush() {
				return false
			}
			_, overlap, _ := bytes.Cut(run[len(run)-overlapBytes:], []byte("\n"))
			run = append(run[:0], overlap...)
			first = line.New - bytes.Count(run, []byte("\n"))
		}
		run, next = append(append(run, line.Text...), '\n'), line.New+1
	}
	return flush()
}

// finding reports what was found offset lines into the passage.
func (p passage) finding(offset int, what string) Finding {
	found := Finding{Path: p.path, Detail: "holds " + what + "; remove it, and read it from the environment instead"}
	switch p.kind {
	case addedLines:
		found.Line = p.line + offset
	case fileName:
		found.Detail = "its name holds " + what + "; rename or remove it"
	}
	return found
}
