package view

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/atelier-works/factory/internal/db"
)

// reference matches #24, web#24, acme/web#24 and the address of an issue or a pull request.
var reference = regexp.MustCompile(`^(?:(?:.*/)??((?:[\w.-]+/)?[\w.-]+))?(?:#|/issues/|/pull/)(\d{1,9})(?:[/?#].*)?$`)

// searchFor narrows a query to the titles that hold every word of a search, in any case, and to the number that it names.
func searchFor(text string, params db.FindJourneysParams) db.FindJourneysParams {
	literal := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if match := reference.FindStringSubmatch(word); match != nil && params.Number == 0 {
			params.RepoName = match[1]
			params.Number, _ = strconv.Atoi(match[2]) // nine digits fit
			continue
		}
		params.Patterns = append(params.Patterns, "%"+literal.Replace(word)+"%")
		for _, letter := range word {
			if upper := unicode.ToUpper(letter); letter > unicode.MaxASCII && upper != letter && !strings.ContainsRune(params.Capitals, upper) {
				params.Capitals, params.Smalls = params.Capitals+string(upper), params.Smalls+string(letter)
			}
		}
	}
	if number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32); err == nil {
		params.OrNumber = int(number)
	}
	return params
}
