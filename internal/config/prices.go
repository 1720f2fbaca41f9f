package config

import (
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// Price is what a model costs, in dollars for a million tokens.
type Price struct {
	Input       float64 `json:"input" format:"price" doc:"For tokens of input."`
	CachedInput float64 `json:"cached_input" format:"price" doc:"For tokens that are read from the cache. Without it, they cost as much as input."`
	Output      float64 `json:"output" format:"price" doc:"For tokens of output."`
}

// price tells a key that is left out from a price of 0, which a model on one's own hardware has.
func (d *decoder) price(node *yaml.Node, price *Price, key string) {
	const unset = -1
	*price = Price{unset, unset, unset}
	known := len(d.problems)
	d.value(node, reflect.ValueOf(price).Elem(), key, "")
	if len(d.problems) == known && (price.Input == unset || price.Output == unset) {
		d.report(node.Line, key, "a price needs input and output: write it like {input: 3, cached_input: 0.3, output: 15}")
	}
	if price.CachedInput == unset {
		price.CachedInput = price.Input
	}
}

func parsePrice(text string) (float64, error) {
	if amount, ok := readDollars(text); ok {
		return amount, nil
	}
	return 0, fmt.Errorf("%s is not a price: write the dollars for a million tokens, like 3 or 0.25", quote(text))
}
