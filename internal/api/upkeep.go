package api

// Upkeep is what the upkeep routes work with.
type Upkeep struct{}

func (a *API) upkeepRoutes() {}
