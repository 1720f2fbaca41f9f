package console

func (c *Console) pause(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		err = c.Items.PauseByHand(v.Context(), v.id(), v.viewer.Name)
	}
	return itemPath(v.id()), err
}

func (c *Console) resume(v *visit) (string, error) {
	err := c.mayActOn(v, v.id())
	if err == nil {
		err = c.Items.ResumeByHand(v.Context(), v.id(), v.viewer.Name)
	}
	return itemPath(v.id()), err
}
