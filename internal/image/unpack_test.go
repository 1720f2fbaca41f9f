package image

import (
	"archive/tar"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/sim/registry"
	"github.com/atelier-works/factory/internal/work"
)

var file, dir, symlink, hardLink = registry.File, registry.Dir, registry.Symlink, registry.HardLink

func TestLayersAreLaidOnOneAnother(t *testing.T) {
	for name, c := range map[string]struct {
		layers []registry.Layer
		want   string
	}{
		"names as builders write them": {[]registry.Layer{{dir("./", 0o755), file("./a", "1"), file("/b/c", "2"), file("b/../d", "3")}}, "a=1 b/c=2 d=3"},
		"whiteouts": {
			[]registry.Layer{{file("a", "1"), file("d/b", "2"), file("c", "3")}, {file(".wh.a", ""), file(".wh.d", ""), file("no/.wh.such", "")}}, "c=3",
		},
		"a whiteout spares its own layer": {[]registry.Layer{{file("d/old", "1")}, {file("d/new", "2"), file(".wh.d", "")}}, "d/new=2"},
		"a whiteout of a link":            {[]registry.Layer{{file("d/a", "1"), symlink("l", "/d")}, {file(".wh.l", "")}}, "d/a=1"},
		"an opaque directory, marked late": {
			[]registry.Layer{{file("d/old", "1"), file("d/e/old", "2"), file("kept", "3")}, {file("d/e/new", "4"), file("d/.wh..wh..opq", "")}},
			"d/e/new=4 kept=3",
		},
		"one kind replaces another": {
			[]registry.Layer{{file("a/x", "1"), file("b", "2"), symlink("c", "b")}, {file("a", "3"), dir("b", 0o755), file("b/y", "4"), file("c", "5")}},
			"a=3 b/y=4 c=5",
		},
		"a hard link keeps what it had": {[]registry.Layer{{file("a", "1"), hardLink("b", "a")}, {file("a", "2"), hardLink("c", "/b")}}, "a=2 b=1 c=1"},
		"links lead where they would inside": {
			[]registry.Layer{{symlink("var/run", "/run"), symlink("bin", "usr/bin")}, {file("var/run/pid", "1"), file("bin/x", "2")}},
			"bin->usr/bin run/pid=1 usr/bin/x=2 var/run->/run",
		},
		"devices and pipes": {[]registry.Layer{{
			{Header: tar.Header{Typeflag: tar.TypeChar, Name: "dev/null", Devmajor: 1, Devminor: 3}},
			{Header: tar.Header{Typeflag: tar.TypeFifo, Name: "pipe"}}, file("a", "1"),
		}}, "a=1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.holds(f.push(c.layers...), c.want)
		})
	}
}

func TestFilesBelongToFactoryAndKeepTheirTime(t *testing.T) {
	f, built := newFixture(t), time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)
	lease := f.holds(f.push(registry.Layer{
		dir("closed", 0),
		{Header: tar.Header{Name: "closed/su", Mode: 0o6011, ModTime: built}, Content: "1"},
		{Header: tar.Header{Name: "closed/text"}, Content: "2"},
	}), "closed/su=1 closed/text=2")
	for name, want := range map[string]fs.FileMode{"closed": fs.ModeDir | 0o700, "closed/su": 0o700, "closed/text": 0o600} {
		info, err := os.Lstat(filepath.Join(lease.Root, name))
		f.ok(err)
		if got := info.Mode() &^ 0o077; got != want || name == "closed/su" && !info.ModTime().Equal(built) {
			t.Errorf("%s is %s, of %s; want %s", name, got, info.ModTime(), want)
		}
	}
}

func TestALayerThatLeavesItsRootIsRefused(t *testing.T) {
	for name, layer := range map[string]registry.Layer{
		"../../../planted": {file("../../../planted", "x")},
		"/../planted":      {file("/../planted", "x")},
		"a/link":           {symlink("a/link", "../..")},
		"deep/er/link":     {symlink("deep/er", "/"), symlink("deep/er/link", "..")},
		"hard":             {hardLink("hard", "../image.json")},
		".wh...":           {file(".wh...", "")},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.stops(f.push(registry.Layer{file("first", "1")}, layer), "image_unsafe", name)
		})
	}
}

func TestAnAbsoluteLinkNeverLeadsToTheHost(t *testing.T) {
	f, outside := newFixture(t), t.TempDir()
	f.ok(os.WriteFile(outside+"/own", []byte("the host's"), 0o600))
	link := registry.Layer{symlink("out", outside), symlink("etc", outside)}
	f.stops(f.push(link, registry.Layer{hardLink("stolen", "out/own")}), "image_unusable", "stolen")
	_, err := f.fetch(f.push(link, registry.Layer{file("out/.wh.own", ""), file("out/.wh..wh..opq", ""), file("out/planted", "x")}))
	f.ok(err)
	if got := listing(outside); got != "own=the host's" {
		t.Errorf("the host's directory holds %s", got)
	}
}

func TestAnImageOverTheLimitIsRefused(t *testing.T) {
	noise := make([]byte, 2<<20)
	rand.Read(noise)
	var many registry.Layer
	for n := range 300 {
		many = append(many, file(fmt.Sprint(n), ""))
	}
	half := registry.Layer{file("half", strings.Repeat("0", 600<<10))}
	for name, layers := range map[string][]registry.Layer{
		"packed": {{file("noise", string(noise))}}, "unpacked": {half, append(half, file("more", ""))}, "in entries": {many},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if name == "packed" {
				f.onLayers(func(http.ResponseWriter, *http.Request, http.Handler) { t.Error("a layer was fetched") })
			}
			f.stops(f.push(layers...), "image_too_large", "1 MiB", "sandbox.cache_size")
		})
	}
}

func TestAFullDiskIsNotTheImagesFault(t *testing.T) {
	f := newFixture(t)
	f.CheckDisk = func() error { return &work.Shortage{Resource: work.Disk} }
	if _, err := f.fetch(f.push(registry.Layer{file("a", "1")})); work.ShortageIn(err) == nil {
		t.Errorf("got %v, want a shortage", err)
	}
	f.isEmpty()
}
