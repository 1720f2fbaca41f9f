package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/atelier-works/factory/internal/work"
)

func (h *Handler) host(g *gauges) {
	overLimit := prometheus.NewDesc("factory_runs_over_limit_total", "Runs of agents and commands that met a limit.", []string{"resource"}, nil)
	for resource, supply := range h.Sandbox.Supplies() {
		of := label{"resource", string(resource)}
		g.set("host_capacity", "The bytes, or the processes and threads, that factory and its runs may have.", float64(supply.Capacity), of)
		g.set("host_free", "What is left of factory_host_capacity.", float64(supply.Free), of)
	}
	for _, resource := range []work.Resource{work.Memory, work.Processes, work.Disk} {
		*g = append(*g, prometheus.MustNewConstMetric(overLimit, prometheus.CounterValue, float64(h.Sandbox.Exceeded(resource)), string(resource)))
	}
}
