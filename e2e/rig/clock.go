package rig

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Skew is how far a host's clock is off. It exceeds a day, so the date is wrong in every time zone.
type Skew int32

// The skews, in seconds. They leave the low 16 bits alone, which arm64 keeps in another instruction.
const (
	Ahead  Skew = 2 << 16
	Behind Skew = -Ahead
)

// ServeSkewed starts a daemon on a new host whose clock is wrong.
func (w *World) ServeSkewed(skew Skew) *Daemon {
	w.T.Helper()
	d := w.NewDaemon()
	d.SkewClock(skew)
	d.Start()
	response := Must(http.DefaultClient.Do(Must(http.NewRequestWithContext(w.T.Context(), http.MethodGet, d.API.URL+"/healthz", nil))))
	defer response.Body.Close()
	off := time.Until(Must(http.ParseTime(response.Header.Get("Date"))))
	Equal(w.T, "how far the daemon's clock is off", off.Round(time.Hour), (time.Duration(skew) * time.Second).Round(time.Hour))
	return d
}

// SkewClock gives this host a copy of the binary in which time.Now is wrong, for factory and
// its libraries alike. Go ignores LD_PRELOAD, and an overlay of package time would rebuild everything.
func (d *Daemon) SkewClock(skew Skew) {
	d.T.Helper()
	d.Config.Sandbox.ReadPaths = []string{filepath.Dir(Binary())} // the stand-in agent is the original
	program := Must(os.ReadFile(Binary()))
	code, err := function(program, "time.Now")
	if err == nil {
		err = shiftEpoch(code, skew)
	}
	if err == nil {
		d.binary = filepath.Join(d.Home, "..", "factory")
		syscall.ForkLock.RLock() // a child that inherited the open file would keep it from being run
		err = os.WriteFile(d.binary, program, 0o700)
		syscall.ForkLock.RUnlock()
	}
	if err != nil {
		d.T.Fatalf("skew the clock: %v", err)
	}
}

// function returns the part of an ELF program that is one function.
func function(program []byte, name string) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	at := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	if at < 0 {
		return nil, errors.Join(fmt.Errorf("the binary has no symbol %s", name), err)
	}
	symbol, section := symbols[at], file.Sections[symbols[at].Section]
	return program[symbol.Value-section.Addr+section.Offset:][:symbol.Size], nil
}

// shiftEpoch changes the constant with which time.Now turns Unix time into seconds since 1885.
func shiftEpoch(code []byte, skew Skew) error {
	epoch := uint32(-time.Date(1885, time.January, 1, 0, 0, 0, 0, time.UTC).Unix())
	mask, encoded, change := ^uint32(0), epoch, uint32(skew)
	if runtime.GOARCH == "arm64" { // MOVK has the upper half above the five bits of its register
		const movk = 0xf2a00000
		mask, encoded, change = ^uint32(31), movk|epoch>>16<<5, uint32(skew>>16<<5)
	}
	for ; len(code) >= 4; code = code[1:] {
		if word := binary.LittleEndian.Uint32(code); word&mask == encoded {
			binary.LittleEndian.PutUint32(code, word+change)
			return nil
		}
	}
	return fmt.Errorf("time.Now of %s on %s lacks its epoch", runtime.Version(), runtime.GOARCH)
}
