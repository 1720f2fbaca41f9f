package api

// Console is what the console routes work with.
type Console struct{}

func (a *API) consoleRoutes() {}
