package config

import (
	"fmt"
	"reflect"
	"strings"
)

// Reference returns Markdown tables of every key, by the name of the file that
// holds them: "factory.yaml" and RepoFile.
func Reference() map[string]string {
	const header = "| Key | Default | Meaning |\n|---|---|---|\n"
	var top, sections strings.Builder
	defaults := reflect.ValueOf(Default()).Elem()
	for _, f := range fieldsOf(defaults.Type()) {
		value := defaults.Field(f.index)
		if !isSection(f.typ) {
			top.WriteString(row(f, value))
		}
		if f.typ == reflect.TypeFor[[]Owner]() {
			value = reflect.ValueOf(Owner{})
		}
		if isSection(value.Type()) {
			fmt.Fprintf(&sections, "\n### `%s`\n\n%s\n\n%s%s", f.name, f.tag.Get("doc"), header, rows(value))
		}
	}
	return map[string]string{
		"factory.yaml": header + top.String() + sections.String(),
		"workflow":     header + rows(reflect.ValueOf(Workflow{})),
		"step":         header + rows(reflect.ValueOf(Step{})),
		RepoFile:       header + rows(reflect.ValueOf(RepoSettings{})),
	}
}

func rows(section reflect.Value) string {
	var table strings.Builder
	for _, f := range fieldsOf(section.Type()) {
		if !isSection(f.typ) {
			table.WriteString(row(f, section.Field(f.index)))
			continue
		}
		for _, inner := range fieldsOf(f.typ) {
			inner.name = join(f.name, inner.name)
			table.WriteString(row(inner, section.Field(f.index).Field(inner.index)))
		}
	}
	return table.String()
}

func row(f field, value reflect.Value) string {
	shown := ""
	unset := value.Kind() == reflect.Slice || value.Kind() == reflect.Map || value.Kind() == reflect.Pointer || isSection(f.typ)
	if text := fmt.Sprint(value); text != "" && text != "0s" && !unset {
		shown = "`" + text + "`"
	}
	meaning := f.tag.Get("doc")
	if choices := f.tag.Get("enum"); choices != "" {
		meaning = "One of `" + strings.ReplaceAll(strings.TrimPrefix(choices, ","), ",", "`, `") + "`. " + meaning
	}
	if f.tag.Get("only") == "operator" {
		meaning += " Only the operator may set it."
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", f.name, shown, meaning)
}
