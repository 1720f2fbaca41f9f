package config

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML returns the effective config, every key included, as a file that Parse
// reads back the same.
func (c *Config) YAML() ([]byte, error) {
	// By way of JSON, so that one set of tags names the keys.
	encoded, err := json.Marshal(c)
	if err != nil {
		return nil, fmt.Errorf("encode the config: %w", err)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(encoded, &document); err != nil {
		return nil, fmt.Errorf("encode the config: %w", err)
	}
	unflow(&document)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, fmt.Errorf("encode the config: %w", err)
	}
	return out.Bytes(), nil
}

// unflow drops JSON's brackets and quotes, except around text that reading
// would otherwise mend.
func unflow(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode || mendValue(node.Value) == node.Value && narrow(node.Value) == node.Value {
		node.Style = 0
	}
	for _, child := range node.Content {
		unflow(child)
	}
}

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
		RepoFile:       header + rows(reflect.ValueOf(RepoSettings{})),
	}
}

func rows(section reflect.Value) string {
	var table strings.Builder
	for _, f := range fieldsOf(section.Type()) {
		table.WriteString(row(f, section.Field(f.index)))
	}
	return table.String()
}

func row(f field, value reflect.Value) string {
	shown := ""
	isCollection := value.Kind() == reflect.Slice || value.Kind() == reflect.Map
	if text := fmt.Sprint(value); text != "" && !isCollection {
		shown = "`" + text + "`"
	}
	meaning := f.tag.Get("doc")
	if choices := f.tag.Get("enum"); choices != "" {
		meaning = "One of `" + strings.ReplaceAll(choices, ",", "`, `") + "`. " + meaning
	}
	if f.tag.Get("only") == "operator" {
		meaning += " In `per_repo` only."
	}
	return fmt.Sprintf("| `%s` | %s | %s |\n", f.name, shown, meaning)
}
