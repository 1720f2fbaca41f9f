package console

import (
	"github.com/atelier-works/factory/internal/item"
)

// onItem serves a form of an item's page, to those who may act on that item.
func (c *Console) onItem(do action) handler {
	return c.act(func(v *visit) (string, error) {
		if err := c.mayActOn(v, v.id()); err != nil {
			return "", err
		}
		return do(v)
	}, c.itemPage)
}

func (c *Console) pause(v *visit) (string, error) {
	return itemPath(v.id()), c.Items.PauseByHand(v.Context(), v.id(), v.viewer.Name)
}

func (c *Console) resume(v *visit) (string, error) {
	return itemPath(v.id()), c.Items.ResumeByHand(v.Context(), v.id(), v.viewer.Name)
}

func (c *Console) cancel(v *visit) (string, error) {
	_, err := c.Items.CancelByHand(v.Context(), v.id(), v.viewer.Name)
	return itemPath(v.id()), err
}

func (c *Console) steer(v *visit) (string, error) {
	_, err := c.Items.SteerByHand(v.Context(), v.id(), item.Message{Text: v.field("text"), Actor: v.viewer.Name})
	return itemPath(v.id()) + "?tab=transcript#steering", err
}

func (c *Console) retry(v *visit) (string, error) {
	_, err := c.Items.RetryByHand(v.Context(), v.id(), v.field("note"), v.viewer.Name)
	return v.back(itemPath(v.id())), err
}

func (c *Console) dismiss(v *visit) (string, error) {
	return v.back(itemPath(v.id())), c.Items.DismissByHand(v.Context(), v.id(), v.viewer.Name)
}
