package console

import (
	"strings"

	"github.com/atelier-works/factory/internal/item"
)

func (c *Console) steer(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		text := strings.ReplaceAll(v.field("text"), "\r\n", "\n") // browsers send the former
		_, err = c.Items.SteerByHand(v.Context(), v.id(), item.Message{Text: text, Actor: v.viewer.Name})
	}
	return itemPath(v.id()) + "?tab=transcript#steering", err
}
