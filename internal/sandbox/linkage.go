package sandbox

import (
	"debug/elf"
	"io"
	"os/exec"
	"path"
	"regexp"
	"strings"
)

// linkage is what a dynamically linked program of the host needs in order to start.
type linkage struct {
	loader    string
	libraries []string
}

var listedLibrary = regexp.MustCompile(`(?m)^\s*\S+ => (/.*) \(0x[0-9a-f]+\)$`)

// linkageOf asks the program's loader, as ldd does. It is zero for a static program or a script.
func linkageOf(program string) (linkage, error) {
	needs := linkage{loader: loaderOf(program)}
	if needs.loader == "" {
		return needs, nil
	}
	list := exec.Command(needs.loader, "--list", program)
	list.Env = []string{}
	listed, err := list.Output()
	for _, match := range listedLibrary.FindAllStringSubmatch(string(listed), -1) {
		if path.Base(match[1]) != path.Base(needs.loader) {
			needs.libraries = append(needs.libraries, match[1])
		}
	}
	return needs, err
}

func loaderOf(program string) string {
	file, err := elf.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(segment.Open()) // a damaged program fails when it is started
			return strings.TrimRight(string(name), "\x00")
		}
	}
	return ""
}
