// Command bench measures the built binary against the GitHub simulator and the
// stand-in agent, and prints the figures beside their targets. Run ./scripts/bench.
package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// row is one measurement, which gives one or more lines of the table.
type row struct {
	name    string
	measure func(*lab) []line
	// aside marks a row that does next to nothing, and so runs beside the others.
	aside bool
}

const slowGitHub = 100 * time.Millisecond

func rows() []row {
	return []row{
		{name: "poll", measure: byPoll(10, 0)},
		{name: "poll-slow", measure: byPoll(10, slowGitHub)},
		{name: "webhook", measure: byWebhook(0)},
		{name: "webhook-slow", measure: byWebhook(slowGitHub)},
		{name: "owner", measure: byPoll(1000, 0)},
		{name: "owner-slow", measure: byPoll(1000, slowGitHub)},
		{name: "approval", measure: approval},
		{name: "reaction", measure: reaction},
		{name: "steering", measure: steering},
		{name: "gateway", measure: firstByte},
		{name: "prepared", measure: prepared},
		{name: "image", measure: unpackedImage},
		{name: "burst", measure: burst},
		{name: "instances", measure: instances},
		{name: "idle", measure: idle(1), aside: true},
		{name: "idle-owner", measure: idle(1000), aside: true},
		{name: "idle-ready", measure: idleWithReadyPulls},
		{name: "start", measure: warmStart},
		{name: "growth", measure: growth},
		{name: "large", measure: largeRepository},
		{name: "comments", measure: tenfold("An issue to its pull request, with %d and %d commenters", 200, commenters)},
		{name: "threads", measure: tenfold("A fix of a tenth of %d and %d review threads", 50, threads)},
		{name: "merge", measure: tenfold("One merge beside %d and %d ready pull requests", 30, oneMerge)},
		{name: "change", measure: tenfold("An issue to its review, with a change of %d and %d KiB in two-byte lines", 2253, changeOf)},
	}
}

func main() {
	var names []string
	for _, r := range rows() {
		names = append(names, r.name)
	}
	binary := flag.String("binary", "", "the built factory")
	only := flag.String("rows", strings.Join(names, ","), "the rows to measure")
	idleFor := flag.Duration("idle", 15*time.Minute, "how long to watch an idle daemon; its requests repeat every fifteen minutes")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if *binary == "" || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		flag.Usage()
		os.Exit(2)
	}
	selected := slices.DeleteFunc(rows(), func(r row) bool { return !slices.Contains(chosen, r.name) })

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	results := measureAll(selected, func() *lab { return &lab{ctx: ctx, binary: *binary, idleFor: *idleFor} })
	stop()
	if !printTable(slices.Concat(results...)) {
		os.Exit(1)
	}
}

func measureAll(selected []row, newLab func() *lab) [][]line {
	results := make([][]line, len(selected))
	var aside sync.WaitGroup
	for i, r := range selected {
		if r.aside {
			aside.Go(func() { results[i] = newLab().run(r) })
		}
	}
	for i, r := range selected {
		if !r.aside {
			results[i] = newLab().run(r)
		}
	}
	aside.Wait()
	return results
}
