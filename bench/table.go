package main

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

type line struct {
	measure, result string
	target          string // empty if the figure is only reported
	met             bool
}

// printTable writes Markdown, and reports whether every target was met.
func printTable(lines []line) (allMet bool) {
	fmt.Printf("%s/%s, %d cores\n\n| Measure | Result | Target | Met |\n|---|---|---|---|\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	allMet = true
	for _, l := range lines {
		verdict := ""
		if l.target != "" {
			verdict, allMet = map[bool]string{true: "yes", false: "**no**"}[l.met], allMet && l.met
		}
		fmt.Printf("| %s | %s | %s | %s |\n", l.measure, l.result, l.target, verdict)
	}
	return allMet
}

// samples are the times that one thing took.
type samples []time.Duration

func (s samples) mean() (sum time.Duration) {
	for _, took := range s {
		sum += took
	}
	return sum / time.Duration(len(s))
}

// percentile goes by the nearest rank.
func (s samples) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s))[(p*len(s)+99)/100-1]
}

func show(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func median(measure string, took samples, target time.Duration) line {
	p50 := took.percentile(50)
	return line{measure, fmt.Sprintf("p50 %s, slowest %s", show(p50), show(took.percentile(100))), "p50 ≤ " + show(target), p50 <= target}
}
