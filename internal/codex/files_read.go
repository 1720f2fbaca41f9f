package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/atelier-works/factory/internal/work"
)

const (
	maxFileBytes   = 5 << 20  // as for an attachment
	maxOutputBytes = 32 << 10 // Codex cuts the middle out of more
	maxLineRunes   = 2000
)

// load reads a plain file. It does not wait, as opening a pipe would.
func load(root *os.Root, name string) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", name, maxFileBytes>>20)
	}
	return io.ReadAll(io.LimitReader(file, maxFileBytes))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

func readFile(_ context.Context, root *os.Root, name string, arguments fileArguments) (content, error) {
	data, err := load(root, name)
	if err != nil {
		return content{}, err
	}
	if kind := http.DetectContentType(data); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return content{Type: "inputImage", ImageURL: "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(data)}, nil
	}
	if isBinary(data) {
		return content{}, fmt.Errorf("%s is neither text nor a picture", name)
	}
	var out strings.Builder
	number := 0
	for line := range bytes.Lines(data) {
		if number++; out.Len() > maxOutputBytes {
			fmt.Fprintf(&out, "The file goes on: read it with from_line %d.", number)
			break
		} else if number >= arguments.FromLine {
			fmt.Fprintf(&out, "%d\t%s\n", number, shortLine(line))
		}
	}
	return text(out.String()), nil
}

func shortLine(line []byte) string {
	return work.Shorten(strings.TrimRight(string(line), "\r\n"), maxLineRunes)
}

func searchFiles(ctx context.Context, root *os.Root, _ string, arguments fileArguments) (content, error) {
	pattern, err := regexp.Compile(arguments.Pattern)
	if err != nil {
		return content{}, err
	}
	var out strings.Builder
	errFull := errors.New("full")
	err = doublestar.GlobWalk(root.FS(), cmp.Or(arguments.Glob, "**"), func(name string, _ fs.DirEntry) error {
		switch {
		case out.Len() > maxOutputBytes:
			return errFull
		case strings.HasPrefix(name, ".git/"):
		case arguments.Pattern == "":
			fmt.Fprintln(&out, name)
		default:
			if data, err := load(root, name); err == nil && !isBinary(data) { // read_file says why not
				writeMatches(&out, name, data, pattern)
			}
		}
		return ctx.Err()
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if errors.Is(err, errFull) || out.Len() > maxOutputBytes {
		return text(out.String() + "There may be more: narrow the search."), nil
	}
	return text(out.String()), err
}

func writeMatches(out *strings.Builder, name string, data []byte, pattern *regexp.Regexp) {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; out.Len() <= maxOutputBytes && pattern.Match(bytes.TrimRight(line, "\r\n")) {
			fmt.Fprintf(out, "%s:%d:%s\n", name, number, shortLine(line))
		}
	}
}
