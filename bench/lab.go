package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"
)

// lab is what one row runs in. Whatever goes wrong in it panics, and ends that row alone.
type lab struct {
	ctx     context.Context
	binary  string
	idleFor time.Duration
	closers []func()
}

func (l *lab) run(r row) (lines []line) {
	fmt.Fprintln(os.Stderr, "Measuring", r.name)
	defer func() {
		l.clear()
		if fault := recover(); fault != nil {
			lines = []line{{measure: r.name, result: fmt.Sprint("not measured: ", fault), target: "a result"}}
		}
	}()
	check(l.ctx.Err())
	return r.measure(l)
}

func (l *lab) onClear(fn func()) { l.closers = append(l.closers, fn) }

// clear stops and removes all that the lab has made.
func (l *lab) clear() {
	for _, fn := range slices.Backward(l.closers) {
		fn()
	}
	l.closers = nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (l *lab) sleep(length time.Duration) {
	select {
	case <-l.ctx.Done():
		panic(l.ctx.Err())
	case <-time.After(length):
	}
}

func (l *lab) await(what string, every time.Duration, met func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !met(); l.sleep(every) {
		if time.Now().After(deadline) {
			panic("still waiting for " + what)
		}
	}
}
