package markdown

import "testing"

func TestCloses(t *testing.T) {
	for description, want := range map[string]bool{
		"Closes #7.": true, "Text\n\nfixed: #3, RESOLVES #7": true,
		"Part of #7.": false, "Closes #70.": false, "Closes acme/web#7.": false, "Discloses #7": false,
	} {
		if got := Closes(description, 7); got != want {
			t.Errorf("%q: got %v", description, got)
		}
	}
}
