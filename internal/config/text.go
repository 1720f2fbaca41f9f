package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

var dashes = strings.NewReplacer("−", "-", "‐", "-", "‑", "-")

// narrow undoes what input methods and word processors do to a name or a
// number: full-width forms, typographic dashes, odd and invisible spaces.
func narrow(text string) string {
	return strings.TrimSpace(narrowSpaces(dashes.Replace(width.Fold.String(text))))
}

func narrowSpaces(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text)
}

// splitNames reads several names that were typed as one value. A space does not
// part them, or a person's full name would become two strangers' logins.
func splitNames(text string) []string {
	names := strings.FieldsFunc(narrow(text), func(r rune) bool { return strings.ContainsRune(",;、\n", r) })
	return slices.DeleteFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" })
}

var credential = regexp.MustCompile(
	`\b(gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20}|sk-ant-[\w-]{20})|/api/webhooks/\d+/|PRIVATE KEY-----`)

// quote shows a value in a message: on one line, short, and never a credential.
func quote(text string) string {
	const most = 60
	if credential.MatchString(text) || strings.Contains(text, "://") && strings.Contains(text, "@") {
		return "the value"
	}
	if letters := []rune(text); len(letters) > most {
		text = string(letters[:most]) + "…"
	}
	return strconv.Quote(text)
}
