package prompt_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/prompt"
)

func TestBlockers(t *testing.T) {
	for body, want := range map[string]string{
		"":                                      "",
		"Blocked by #3":                         "#3",
		"Text\r\n\r\ndepends on: #3, #4 and #5": "#3 #4 #5",
		"- [ ] **Blocked by:** a/b#3 (the parser), #4.":           "a/b#3 #4",
		"Part of #1. Depends on #2; see also #9":                  "#2",
		"Depends on https://github.com/a/b/issues/3, #4":          "a/b#3 #4",
		"Depends on [the parser](https://github.com/a/b/pull/3).": "a/b#3",
		"Blocked by #3\nDepends on #4":                            "#3 #4",
		"> Blocked by #3\nDepends on #4\n\nBlocked by #5":         "#5",
		"```\nBlocked by #3\n```\nBlocked by #4":                  "#4",
		"`Blocked by #3`\n\n    Blocked by #4":                    "",
		"<!-- Blocked by #3 -->":                                  "",
		"It is not blocked by #3.\nDepends on how #4 goes":        "",
		"## Depends on #3":                                        "#3",
		"Depends on:\r\n- #3 (the parser)\r\n- [ ] a/b#4, for its API\r\n\r\n1. #5\r\n\r\n#6 is related": "#3 a/b#4 #5",
		"### Blocked by\n\n#3, #4\n#5\n\n### Related\n\n#6":                                              "#3 #4 #5",
		"### Blocked by\n\n_No response_\n\n#6":                                                          "",
		"Blocked by:\n> #3\n\n#4":                                                                        "",
		"Blocked by #3\n- #4":                                                                            "#3",
		"Blocked by #3rd":                                                                                "",
	} {
		var got []string
		for _, ref := range prompt.Blockers(prompt.Text(body)) {
			got = append(got, ref.Repo+"#"+ref.Number)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q names %v, want %q", body, got, want)
		}
	}
}
