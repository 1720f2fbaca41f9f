package config

import (
	"bytes"
	"encoding/json"
	"fmt"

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
	useBlockStyle(&document)
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, fmt.Errorf("encode the config: %w", err)
	}
	return out.Bytes(), nil
}

// useBlockStyle drops JSON's brackets and quotes, except around text that reading
// would otherwise mend.
func useBlockStyle(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode || mendValue(node.Value) == node.Value && narrow(node.Value) == node.Value {
		node.Style = 0
	}
	for _, child := range node.Content {
		useBlockStyle(child)
	}
}
