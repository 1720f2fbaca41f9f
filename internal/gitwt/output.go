package gitwt

import (
	"bytes"
	"strings"
)

// pieceBytes is about how much of a streamed output is held at once.
const pieceBytes = 128 << 10

// cappedBuffer takes the first limit bytes written to it. It keeps them, unless it has a stream to hand them to.
type cappedBuffer struct {
	data   []byte
	limit  int
	taken  int
	full   bool
	onFull func()
	stream func(string)
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	fits := p[:min(b.limit-b.taken, len(p))]
	b.data, b.taken = append(b.data, fits...), b.taken+len(fits)
	if end := bytes.LastIndexByte(fits, '\n'); end >= 0 && len(b.data) >= pieceBytes {
		b.handOver(len(b.data) - len(fits) + end + 1)
	}
	if len(fits) < len(p) {
		b.full = true
		b.onFull()
	}
	return len(p), nil
}

func (b *cappedBuffer) handOver(n int) {
	if b.stream != nil && n > 0 {
		b.stream(string(b.data[:n]))
		b.data = append(b.data[:0], b.data[n:]...)
	}
}

// records splits output whose every record ends with a NUL.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// joinRecords is the reverse of records.
func joinRecords(all []string) []byte {
	return []byte(strings.Join(all, "\x00") + "\x00")
}

func trimmed(out []byte, err error) (string, error) {
	return strings.TrimSpace(string(out)), err
}

// yesOrNo reads the exit code of a git command that says yes or no.
func yesOrNo(_ []byte, err error) (bool, error) {
	if exitedWithNo(err) {
		return false, nil
	}
	return err == nil, err
}
