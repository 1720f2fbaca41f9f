package api

import (
	"fmt"
	"strings"
	"testing"
)

func TestAMistypedFieldIsToldInTheWordsOfJSON(t *testing.T) {
	for body, want := range map[string]string{
		`{"note": 2}`:       "note: it has to be a string, not a JSON number",
		`{"draft": "text"}`: "draft: it has to be an object, not a JSON string",
		`{"draft": {"acceptance_criteria": "one"}}`: "acceptance_criteria: it has to be an array, not a JSON string",
	} {
		if _, err := decode[Approve](strings.NewReader(body)); fmt.Sprint(err) != want {
			t.Errorf("%s:\n got %v\nwant %s", body, err, want)
		}
	}
}
