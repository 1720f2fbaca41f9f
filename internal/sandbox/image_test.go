package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/testkit"
)

// imageOf makes an image with some of the machine's programs and their libraries.
func imageOf(t *testing.T, programs ...string) *Image {
	t.Helper()
	image := &Image{Root: t.TempDir()}
	install := func(file, at string) {
		content, err := os.ReadFile(file)
		must(t, err)
		write(t, image.Root+at, string(content))
	}
	for _, program := range programs {
		path := testkit.Program(t, program)
		needs, err := linkageOf(path)
		must(t, err)
		install(path, "/bin/"+program)
		for _, library := range append(needs.libraries, needs.loader) {
			install(library, library)
		}
	}
	return image
}

func TestAnImageTakesThePlaceOfTheHostsSystem(t *testing.T) {
	toolchain, listed := t.TempDir(), t.TempDir()
	t.Setenv("JAVA_HOME", toolchain)
	t.Setenv("GOTOOLCHAIN", "local")
	t.Setenv("NODE_EXTRA_CA_CERTS", write(t, t.TempDir()+"/company.pem", ""))
	write(t, listed+"/data", "listed")
	f := newFixture(t, Options{Mode: Bubblewrap, ReadPaths: []string{listed}})
	image := imageOf(t, "bash", "cat", "id")
	write(t, image.Root+"/opt/tool/bin/greet", "#!/bin/bash\necho $GREETING")
	image.Env = []string{"PATH=/opt/tool/bin:/bin", "GREETING=hello", "HOME=/root", "GOPATH=/go", "GOFLAGS=-x", "HTTP_PROXY=elsewhere", "GEM_HOME=/gems"}
	f.spec.Image, f.spec.Project = image, "app"
	f.prints(t, `echo "$PATH $GREETING"`, "/opt/tool/bin:/bin:/sandbox/home/.local/bin:/sandbox/home/go/bin")

	f.spec.Env = f.ImageEnv(f.spec)
	f.prints(t, "greet", "hello")
	f.prints(t, `echo $HOME $GOFLAGS $HTTP_PROXY $GEM_HOME "[$GOPATH$JAVA_HOME$GOTOOLCHAIN]"`,
		"/sandbox/home -x -modcacherw http://"+proxyAddress+" /sandbox/home/.gem []")
	f.prints(t, fmt.Sprintf("for path in /usr/bin/env %s %s; do test ! -e $path; done; cat %s/data", toolchain, f.state, listed), "listed")
	f.prints(t, `test "$(id -un)" = "$USER"; eval echo "~$USER"`, "/sandbox/home")
	f.succeeds(t, `test -s "$SSL_CERT_FILE"; test -s "$NODE_EXTRA_CA_CERTS"`)
	f.succeeds(t, `echo > new; echo > ~/new; echo > /tmp/new`)
	for _, path := range []string{"/new", "/opt/tool/bin/greet", "/etc/new", "/etc/passwd", "/sandbox/host/helper/factory"} {
		f.fails(t, "echo >> "+path)
	}
}

// Bubblewrap makes its mount points while the host is still in reach, at /oldroot.
func TestAnImagesLinksDoNotMoveAMountPoint(t *testing.T) {
	f, outside := newFixture(t, Options{Mode: Bubblewrap}), t.TempDir()
	f.spec.Image, f.spec.Project = imageOf(t, "bash"), "app"
	for _, name := range []string{"/etc", "/sandbox", "/tmp", "/sys", "/dev"} {
		must(t, os.Symlink("/oldroot"+outside, f.spec.Image.Root+name))
	}
	f.prints(t, `test -s /etc/hosts; echo $PWD`, "/sandbox/src/app")
	if entries, err := os.ReadDir(outside); len(entries) > 0 || err != nil {
		t.Errorf("the host's directory holds %v (%v)", entries, err)
	}
}

func TestAMountPointIsMadeAmongTheImagesOwnFiles(t *testing.T) {
	image := imageOf(t)
	for _, name := range []string{"/etc/hosts", "/etc/other", "/var/lib/apt/lists", "/var/log/x"} {
		write(t, image.Root+name, "x")
	}
	args, err := image.show("/", []mountPoint{{path: "/etc/hosts"}, {"/var/lib/factory/git", os.ModeDir}})
	must(t, err)
	got := strings.ReplaceAll(strings.Join(args, " "), image.Root, "@")
	if want := "--ro-bind @/etc /etc --ro-bind @/var/lib/apt /var/lib/apt --ro-bind @/var/log /var/log"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// To a program built for glibc, an image with musl is as good as empty.
func TestTheHostsAgentRunsInAnImageWithoutItsCLibrary(t *testing.T) {
	f, claude := newFixture(t, Options{Mode: Bubblewrap}), testkit.Claude(t)
	image := imageOf(t)
	write(t, image.Root+"/usr/lib/other", "x")
	must(t, os.Symlink("/usr/lib", image.Root+"/lib"))
	var said strings.Builder
	result, err := f.Run(t.Context(), Spec{
		Image: image, Path: claude, Args: []string{"--version"}, ReadPaths: []string{claude}, Stdout: &said, Stderr: &said,
		Env: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
	})
	if err != nil || result.ExitCode != 0 || !strings.Contains(said.String(), "Claude Code") {
		t.Errorf("exited with %d and %v: %s", result.ExitCode, err, &said)
	}
}

func TestADynamicHelperBringsItsOwnLibraries(t *testing.T) {
	program, err := filepath.EvalSymlinks(testkit.Program(t, "bash"))
	must(t, err)
	needs, err := linkageOf(program)
	must(t, err)
	var l loans
	command := l.helper(program, needs)
	output, err := exec.CommandContext(t.Context(), "bwrap", slices.Concat(l.args, command, []string{"-c", "echo /*"})...).CombinedOutput()
	if err != nil || string(output) != "/sandbox\n" {
		t.Errorf("printed %q: %v", output, err)
	}
}

func TestOnlyBubblewrapRunsAnImage(t *testing.T) {
	f := newFixture(t, Options{Mode: None})
	f.spec.Image = imageOf(t)
	_, err := f.Shell(t.Context(), f.spec, ":")
	wantError(t, err, "only bubblewrap")
}
