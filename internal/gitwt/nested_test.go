package gitwt

import (
	"strings"
	"testing"
)

func TestNestedRepositoriesAreCommittedAsMarkers(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	o.sh(o.clone, "mkdir module; git update-index --add --cacheinfo 160000,"+strings.Repeat("1", sha1Length)+",module")
	tree, base := o.start(files{"a": ""})
	o.sh(tree.Dir(), "git init -q fresh; git init -q new/cloned; cd new/cloned; echo > f; git add f; git commit -qm One")
	marked := o.commit(tree, nil, base).SHA
	diff, err := o.fetch().Diff(ctx, base, marked)
	o.ok(err)
	nested := map[string]bool{}
	for _, file := range diff {
		nested[file.Path] = file.IsNestedRepository()
	}
	equal(t, "nested", nested, map[string]bool{"fresh": true, "new/cloned": true})

	o.ok(o.reset(tree, marked))
	mended := o.commit(tree, files{"fresh": gone, "new/cloned/.git": gone, "module": gone}, base).SHA
	equal(t, "changed", o.changed(base, mended), []string{"module", "new/cloned/f"})
}
