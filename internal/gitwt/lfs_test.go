package gitwt

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"
)

func oidOf(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

func pointerTo(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", oidOf(content), len(content))
}

// serveLFS hands out contents by id, whether they fit or not.
func (o *origin) serveLFS(contents map[string]string) {
	var objects []string
	for oid := range contents {
		objects = append(objects, fmt.Sprintf(`{"oid":%q,"actions":{"download":{"href":%q,"header":{"Authorization":%q}}}}`,
			oid, o.remote.URL+"/"+oid, o.remote.authorization()))
	}
	o.on(func(w http.ResponseWriter, r *http.Request) bool {
		answer, ok := contents[path.Base(r.URL.Path)]
		if strings.HasSuffix(r.URL.Path, "/info/lfs/objects/batch") {
			answer, ok = `{"objects":[`+strings.Join(objects, ",")+`]}`, true
		}
		if ok {
			fmt.Fprint(w, answer)
		}
		return ok
	})
}

func TestLFSFilesStandInForTheirPointers(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	base := o.push("main", files{
		".gitattributes": "*.bin filter=lfs -text", "a.bin": pointerTo("large a"), "b.bin": pointerTo("large b"),
		"plain.bin": "no pointer", "example.txt": pointerTo("large a"),
	})
	mirror := o.fetch()
	_, pointers, err := mirror.References(ctx, base)
	o.ok(err)
	equal(t, "pointers", pointers, []Pointer{
		{"a.bin", o.git(o.bare, "rev-parse", "main:a.bin"), oidOf("large a"), 7},
		{"b.bin", o.git(o.bare, "rev-parse", "main:b.bin"), oidOf("large b"), 7},
	})

	for _, wrong := range []string{"large x", "large", "large b and more"} {
		o.serveLFS(map[string]string{oidOf("large a"): "large a", oidOf("large b"): wrong})
		o.is(mirror.FetchLFS(ctx, o.remote, pointers), ErrNoFile)
		stored, err := os.ReadDir(mirror.largeDir())
		o.ok(err)
		equal(t, "stored files", len(stored), 1)
		equal(t, "lacking", mirror.LacksLFS(pointers), pointers[1:])
	}
	o.serveLFS(map[string]string{oidOf("large b"): "large b"})
	o.ok(mirror.FetchLFS(ctx, o.remote, pointers[1:]))

	tree := o.show(base, Filling{Large: pointers})
	equal(t, "status", o.git(tree.Dir(), "status", "-s"), "")
	o.write(tree.Dir(), files{"a.bin": "spoilt", "b.bin": gone})
	o.ok(tree.Restore(ctx))
	o.holds(tree.Dir(), files{"a.bin": "large a", "b.bin": "large b"})
	equal(t, "changed", o.changed(base, o.commit(tree, files{"code": "new"}, base).SHA), []string{"code"})

	// An agent that is stopped has its work committed, and then goes on in the same files.
	o.commit(tree, files{"a.bin": "an attempt", "b.bin": gone}, base)
	undone := o.commit(tree, files{"a.bin": "large a", "b.bin": "large b"}, base)
	equal(t, "changed after undoing", o.changed(base, undone.SHA), []string{"code"})
	o.sh(tree.Dir(), "chmod +x a.bin")
	equal(t, "diff of a new mode", o.git(mirror.dir, "diff", "--numstat", undone.SHA, o.commit(tree, nil, base).SHA), "0\t0\ta.bin")

	o.holds(o.show(base, Filling{Large: pointers[:1]}).Dir(), files{"a.bin": "large a", "b.bin": pointerTo("large b")})
}
