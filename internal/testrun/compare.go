package testrun

import "slices"

// Comparison says what a change did to the tests. Its lists are sorted.
type Comparison struct {
	// Comparable means that the base names a failing test and the lists can be
	// believed. If so, either StillFailing explains why the change fails, or
	// NewlyFailing or Gone holds something.
	Comparable bool
	// NewlyFailing fail now and did not on the base, which may not have had them. It is filled even if not Comparable.
	NewlyFailing []string
	// Gone ran on the base, and now are absent or skipped. "path.*" stands for the tests of a Go package.
	Gone         []string
	StillFailing []string
}

// Compare compares two runs of a command that failed both times.
func Compare(base, change Tests) Comparison {
	var c Comparison
	for _, name := range change.Failed() {
		if change.Results[name].Failures > base.Results[name].Failures {
			c.NewlyFailing = append(c.NewlyFailing, name)
		} else {
			c.StillFailing = append(c.StillFailing, name)
		}
	}
	for name, before := range base.Results {
		mended := before.Package != "" && change.Results[before.Package].Quiet
		// An abort has no passing form, so it is absent once it is mended.
		if change.Results[name].runs() < before.runs() && !mended && !before.Abort && !change.Incomplete {
			c.Gone = append(c.Gone, name)
		}
	}
	for i, name := range c.Gone {
		if base.Results[name].Whole { // without -v, Go does not name the tests that pass
			c.Gone[i] += ".*"
		}
	}
	slices.Sort(c.Gone)
	worse := len(c.NewlyFailing)+len(c.Gone) > 0
	// A run that stopped early can show that something broke, but not that nothing did.
	explained := len(c.StillFailing) > 0 && !change.Stopped
	c.Comparable = len(base.Failed()) > 0 && !base.Incomplete && !change.Incomplete && (worse || explained)
	return c
}
