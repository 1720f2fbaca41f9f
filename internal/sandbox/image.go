package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Image is an unpacked container image, which takes the place of the host's system directories and toolchains.
type Image struct {
	Root string
	// Env is its ENV. Little more than PATH reaches a run by itself: see Sandbox.ImageEnv.
	Env []string
}

var errNoImages = errors.New("only bubblewrap can run a command in an image")

// RunsImages reports whether Spec.Image works here.
func (s *Sandbox) RunsImages() bool { return s.mode == Bubblewrap }

// system is what a run gets from the host, or from its image instead.
type system struct {
	view  view
	env   []string
	tools toolchains
}

func (s *Sandbox) systemOf(image *Image) (system, error) {
	switch {
	case image == nil:
		return system{s.view, s.env, s.tools}, nil
	case !s.RunsImages():
		return system{}, errNoImages
	}
	return system{s.besideImage, s.baseEnvIn(image), toolchains{env: image.Env}}, nil
}

func (i *Image) searchPath() string {
	return cmp.Or(lookupEnv(i.Env, "PATH"), "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
}

// Bash returns where the image has bash, or "".
func (i *Image) Bash() string {
	for _, dir := range append([]string{"/bin"}, filepath.SplitList(i.searchPath())...) {
		if program := path.Join(dir, "bash"); path.IsAbs(dir) && i.hasFile(program) {
			return program
		}
	}
	return ""
}

// onHost returns where a path of the image is on the host. It follows links as they would be followed inside.
func (i *Image) onHost(name string) (string, error) { return securejoin.SecureJoin(i.Root, name) }

func (i *Image) hasFile(name string) bool {
	var info fs.FileInfo
	found, err := i.onHost(name)
	if err == nil {
		info, err = os.Lstat(found)
	}
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}
