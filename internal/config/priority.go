package config

import (
	"slices"
	"strings"
)

// Rank is a label's place in priority_labels, from 1. It is 0 for any other.
func (c *Config) Rank(label string) int {
	return 1 + slices.IndexFunc(c.PriorityLabels, func(listed string) bool { return strings.EqualFold(listed, label) })
}
