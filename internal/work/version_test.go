package work

import "testing"

func TestVersionsCompareAsNumbers(t *testing.T) {
	for output, want := range map[string]bool{
		"git version 2.9.5": true, "2.38.99": true, "": true, "2.39.0": false, "2.100.0 (Claude Code)": false, "3.0.0": false,
	} {
		if got := VersionIn(output).Before("2.39.0"); got != want {
			t.Errorf("%q is older: %v", output, got)
		}
	}
}
