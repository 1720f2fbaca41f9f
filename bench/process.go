package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// process is read from Linux's /proc. One that has ended counts as nothing.
type process int

func (p process) read(name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p, name))
	return string(content)
}

// stat returns a field of /proc/PID/stat by its number in proc(5).
func (p process) stat(field int) (value int) {
	text := p.read("stat")
	if fields := strings.Fields(text[strings.LastIndex(text, ")")+1:]); len(fields) > field-3 {
		value, _ = strconv.Atoi(fields[field-3])
	}
	return value
}

const (
	parentField  = 4
	ownCPUField  = 14 // user time, and then system time
	deadCPUField = 16 // the same of the children that have ended
	clockTick    = 10 * time.Millisecond
)

func (p process) ticks(field int) time.Duration {
	return time.Duration(p.stat(field)+p.stat(field+1)) * clockTick
}

func (p process) cpu() time.Duration { return p.ticks(ownCPUField) }

func (p process) cpuOfDescendants() (sum time.Duration) {
	for _, child := range p.descendants() {
		sum += child.cpu() + child.ticks(deadCPUField)
	}
	return sum
}

func (p process) descendants() []process {
	children := map[process][]process{}
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		child := process(must(strconv.Atoi(filepath.Base(dir))))
		parent := process(child.stat(parentField))
		children[parent] = append(children[parent], child)
	}
	found := children[p]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

func (p process) megabytes(file, key string) float64 {
	_, after, _ := strings.Cut(p.read(file), "\n"+key)
	var kibibytes float64
	_, _ = fmt.Sscan(after, &kibibytes)
	return kibibytes * 1024 / 1e6
}
