package harness

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"os"
	"sync"
	"time"
)

const (
	// maxTranscript is the most that the entries of one run may take, in bytes.
	maxTranscript = 16 << 20
	// lastCall is how long entries are still delivered to an interrupted caller.
	lastCall = 500 * time.Millisecond
)

// spool stands between the stream and a callback that may be slow. The agent keeps
// spending when its output is not read, so Add never waits for the callback:
// entries queue in a file, and of the other events only the newest is kept.
type spool struct {
	ctx     context.Context
	deliver func(Event)
	file    *os.File
	done    chan struct{}

	mu       sync.Mutex
	changed  *sync.Cond
	newest   [3]Event // an undelivered Start, Usage and Allowance
	size     int64    // of the file
	queued   int      // entries in the file that are not delivered yet
	full     bool
	last     Event // the note that follows the entries of a full spool
	finished bool
}

// startSpool keeps its file in dir. The caller must Finish.
func startSpool(ctx context.Context, dir string, deliver func(Event)) (*spool, error) {
	file, err := os.CreateTemp(dir, "spool-")
	if err != nil {
		return nil, err
	}
	// Without a name, the file is out of the agent's reach and cannot be left behind.
	if err := os.Remove(file.Name()); err != nil {
		_ = file.Close()
		return nil, err
	}
	if deliver == nil {
		deliver = func(Event) {}
	}
	s := &spool{ctx: ctx, deliver: deliver, file: file, done: make(chan struct{})}
	s.changed = sync.NewCond(&s.mu)
	go s.drain()
	return s, nil
}

// Add queues an event.
func (s *spool) Add(event Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch event := event.(type) {
	case Start:
		s.newest[0] = event
	case Usage:
		s.newest[1] = event
	case Allowance:
		s.newest[2] = event
	case Entry:
		s.queue(event)
	}
	s.changed.Signal()
}

func (s *spool) queue(entry Entry) {
	if s.full {
		return
	}
	data, err := json.Marshal(entry)
	if err == nil {
		_, err = s.file.Write(data)
	}
	if s.size += int64(len(data)); err != nil || s.size > maxTranscript {
		s.full = true
		s.last = Entry{At: entry.At, Kind: EntryNote, Text: "There is no room for the rest of the transcript."}
		return
	}
	s.queued++
}

func (s *spool) drain() {
	defer close(s.done)
	// Only entries that are written whole are decoded, so the decoder never runs into the file's end.
	entries := json.NewDecoder(io.NewSectionReader(s.file, 0, math.MaxInt64))
	for event := s.next(entries); event != nil; event = s.next(entries) {
		s.deliver(event)
	}
}

// next waits for an event. It returns nil when there will be no more.
func (s *spool) next(entries *json.Decoder) Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		for i, event := range s.newest {
			if event != nil {
				s.newest[i] = nil
				return event
			}
		}
		switch {
		case s.queued > 0:
			s.queued--
			if entry := (Entry{}); entries.Decode(&entry) == nil {
				return entry
			}
		case s.last != nil:
			note := s.last
			s.last = nil
			return note
		case s.finished:
			return nil
		default:
			s.changed.Wait()
		}
	}
}

// Finish waits until everything is delivered. A caller whose context has ended
// is in a hurry, and forgoes the entries that it is too slow for.
func (s *spool) Finish() {
	defer s.file.Close()
	s.mu.Lock()
	s.finished = true
	s.changed.Signal()
	s.mu.Unlock()

	select {
	case <-s.done:
		return
	case <-s.ctx.Done():
	}
	hurry := time.AfterFunc(lastCall, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.queued = 0
	})
	defer hurry.Stop()
	<-s.done
}
