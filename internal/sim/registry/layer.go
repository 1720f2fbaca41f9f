package registry

import (
	"archive/tar"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Layer is the entries of one tar archive.
type Layer []Entry

// Entry is a file, a directory or a link.
type Entry struct {
	tar.Header
	Content string
}

func (e Entry) isProgram() bool { return strings.HasPrefix(e.Content, "\x7fELF") }

// File is an executable one.
func File(name, content string) Entry {
	return Entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o755}, content}
}

// Dir is a directory.
func Dir(name string, mode int64) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode}}
}

// Symlink is a symbolic link.
func Symlink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}}
}

// HardLink is another name for an earlier entry.
func HardLink(name, original string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeLink, Name: name, Linkname: original}}
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// System is a layer laid out as Debian is, with bash, these programs of the machine, and the libraries of all.
// Programs that are given by a path bring only their libraries.
func System(programs ...string) (Layer, error) {
	layer := Layer{
		Symlink("bin", "usr/bin"), Symlink("sbin", "usr/sbin"), Symlink("lib", "usr/lib"), Symlink("lib64", "/usr/lib64"),
		Symlink("usr/bin/sh", "bash"), Symlink("var/run", "/run"),
		File("etc/passwd", "root:x:0:0:root:/root:/bin/bash\n"), File("etc/profile", "export PATH=/usr/local/bin:/usr/bin:/bin\n"),
	}
	for _, dir := range []string{"boot", "dev", "home", "media", "mnt", "opt", "proc", "root", "run", "srv", "sys", "tmp", "usr/sbin", "var/lib"} {
		layer = append(layer, Dir(dir, 0o755))
	}
	copies := map[string]string{}
	for _, program := range slices.Concat([]string{"bash"}, programs) {
		path, err := exec.LookPath(program)
		if err != nil {
			return nil, err
		}
		if path != program {
			copies["/usr/bin/"+program] = path
		}
		listed, err := exec.Command("ldd", path).Output()
		if err != nil {
			return nil, fmt.Errorf("list the libraries of %s: %w", path, err)
		}
		for _, match := range libraryPath.FindAllStringSubmatch(string(listed), -1) {
			copies[match[1]] = match[1]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		content, err := os.ReadFile(copies[name])
		if err != nil {
			return nil, err
		}
		layer = append(layer, File(name, string(content)))
	}
	return layer, nil
}
