package review

import (
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestReconcile(t *testing.T) {
	const message, code = "The error from `Close` on line 12 is dropped, so a full disk goes unnoticed.", "f.Close()"
	const reworded = "A full disk goes unnoticed because the error of `Close` is ignored."
	at := func(line int, code, message string) Placed {
		return Placed{Finding: work.Finding{Path: "a.go", Line: line, Severity: work.Should, Message: message}, Code: code}
	}
	shifted := at(40, "other()", "The error from `Close` on line 40 is dropped, so a full disk goes unnoticed.")
	graver, elsewhere := at(12, code, message), at(12, code, message)
	graver.Severity, elsewhere.Path = work.Must, "b.go"
	fixed := []Verdict{{CommentID: 5, Resolved: true}}
	const open, dismissed = work.FindingOpen, work.FindingDismissed

	for _, c := range []struct {
		name, before string
		found        []Placed
		verdicts     []Verdict
		fresh        int
		after        string
		severity     work.Severity
	}{
		{"no verdict", open, nil, nil, 0, open, work.Should},
		{"fixed", open, nil, fixed, 0, work.FindingFixed, work.Should},
		{"a verdict on another comment", open, nil, []Verdict{{CommentID: 6, Resolved: true}}, 0, open, work.Should},
		{"shifted", open, []Placed{shifted}, nil, 0, open, work.Should},
		{"reworded on the same code", open, []Placed{at(30, code, reworded)}, nil, 0, open, work.Should},
		{"another problem on the same code", open, []Placed{at(12, code, "`f` may be nil here.")}, nil, 1, open, work.Should},
		{"the same mistake twice", open, []Placed{shifted, at(14, code, message)}, nil, 1, open, work.Should},
		{"in another file", open, []Placed{elsewhere}, nil, 1, open, work.Should},
		{"called fixed and found again", open, []Placed{at(14, code, message)}, fixed, 0, open, work.Should},
		{"fixed here and made there", open, []Placed{shifted}, fixed, 1, work.FindingFixed, work.Should},
		{"graver than it seemed", open, []Placed{graver}, nil, 0, open, work.Must},
		{"dismissed", dismissed, []Placed{shifted}, fixed, 0, dismissed, work.Should},
		{"graver than what was dismissed", dismissed, []Placed{graver}, nil, 1, dismissed, work.Should},
	} {
		fresh, after := Reconcile(c.found, []Earlier{{Placed: at(12, code, message), Handle: 5, State: c.before}}, c.verdicts)
		if len(fresh) != c.fresh || after[0].State != c.after || after[0].Severity != c.severity {
			t.Errorf("%s: %d new, and the earlier one is a %s %s; want %d, %s, %s",
				c.name, len(fresh), after[0].State, after[0].Severity, c.fresh, c.after, c.severity)
		}
	}
}

func TestJapaneseFindingsAreComparedToo(t *testing.T) {
	first := words("12行目でエラーが無視されるため、ディスクが満杯でも気づけません。")
	if got := overlap(first, words("40行目でエラーが無視されるため、ディスクが満杯でも気づけない。")); got < 0.8 {
		t.Errorf("a repeat shares only %.2f", got)
	}
	if got := overlap(first, words("この変数は nil になることがあります。")); got > 0.3 {
		t.Errorf("another finding shares %.2f", got)
	}
}
