package rig

import "github.com/atelier-works/factory/internal/sim/registry"

// NewRegistry starts a registry that the config allows.
func (w *World) NewRegistry() *registry.Server {
	server := registry.Start()
	w.T.Cleanup(server.Close)
	w.Config.Sandbox.AllowHosts = append(w.Config.Sandbox.AllowHosts, server.Host)
	return server
}

// System is a layer with these programs of the machine, in which the world's agent runs.
func (w *World) System(programs ...string) registry.Layer {
	if w.Model == nil { // the stand-in is a script that starts factory
		w.Config.Sandbox.ReadPaths = append(w.Config.Sandbox.ReadPaths, Binary())
		return Must(registry.System(programs...))
	}
	return Must(registry.System(append(programs, w.Config.Claude.Command)...))
}
