package config_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/config"
)

var update = flag.Bool("update", false, "rewrite the generated files")

const example = "../../configs/factory.example.yaml"

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files := map[string]string{"../../configs/factory.schema.json": string(config.Schema())}
	region := regexp.MustCompile(`(?s)(<!-- generated: (\S+) -->\n).*?<!-- end -->`)
	for _, page := range []string{"../../docs/configuration.md", "../../docs/workflows.md"} {
		files[page] = region.ReplaceAllStringFunc(string(read(t, page)), func(old string) string {
			parts := region.FindStringSubmatch(old)
			return parts[1] + "\n" + config.Reference()[parts[2]] + "\n<!-- end -->"
		})
	}
	for path, want := range files {
		if *update {
			write(t, path, want)
		}
		if string(read(t, path)) != want {
			t.Errorf("%s is stale: run go test ./internal/config -update", path)
		}
	}
}

func TestSchemaAcceptsGoodFilesOnly(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(config.Schema()))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("config.json", document) != nil {
		t.Fatal("the schema is not JSON", err)
	}
	schema := compiler.MustCompile("config.json")
	effective, _ := json.Marshal(parse(t, everything))
	for text, good := range map[string]bool{
		string(read(t, example)): true, string(effective): true,
		"workflows: {a: {steps: [deploy]}}": false, "workflows: {a: {steps: [{parallel: [{rum: x}]}]}}": false,
		"repo: a/b": false, "budget: {run_usd: 0}": false, "per_repo: {a/b: {draft: 3}}": false,
	} {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(value); (err == nil) != good {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
