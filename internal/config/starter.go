package config

import (
	_ "embed"
	"strconv"
	"strings"
	"text/template"
)

//go:embed starter.tmpl
var starterTemplate string

// Starter writes the short, commented file of `factory init`. Of c it keeps
// the keys that init asks about, and the image, setup and checks of PerRepo.
func (c *Config) Starter() ([]byte, error) {
	list := func(values []string) string {
		quoted := make([]string, len(values))
		for i, value := range values {
			quoted[i] = strconv.Quote(value)
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	file := template.Must(template.New("starter").Funcs(template.FuncMap{"list": list, "quote": strconv.Quote}).Parse(starterTemplate))
	var text strings.Builder
	if err := file.Execute(&text, c); err != nil {
		return nil, err
	}
	_, err := Parse("the new config", []byte(text.String()))
	return []byte(text.String()), err
}
