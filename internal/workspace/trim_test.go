package workspace

import (
	"crypto/rand"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/dirs"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/work"
)

func TestTrim(t *testing.T) {
	t.Parallel()
	type stock struct {
		name   string // of a workspace, or empty for a cache
		repoID int64
	}
	// From the one that was used longest ago.
	all := []stock{{"", 1}, {"prepared-2", 2}, {"", 2}, {"item-1", 1}, {"prepared-1", 1}}
	for _, c := range []struct {
		room  int // for how many of them
		inUse stock
		want  string
	}{
		{5, stock{}, "1 2 item-1 prepared-1 prepared-2"},
		{4, stock{}, "1 2 item-1 prepared-1"},
		{3, stock{}, "1 item-1 prepared-1"},
		{1, stock{}, "1"},
		{0, stock{}, ""},
		{4, stock{"prepared-2", 2}, "1 2 prepared-1 prepared-2"},
		{0, stock{"prepared-2", 0}, "2 prepared-2"}, // as while it is copied for a newer base
		{0, stock{"item-7", 1}, "1"},
	} {
		state, cfg := t.TempDir(), config.Default()
		f := &fixture{t: t, Spaces: &Spaces{Dir: state + "/spaces", CacheDir: state + "/cache", Config: func() *config.Config { return cfg }}}
		f.Images = &image.Store{Dir: state + "/images"}
		var err error
		f.Git, err = gitwt.NewStore(state + "/git")
		f.ok(err)
		content, paths := make([]byte, 100<<10), map[string]string{}
		_, _ = rand.Read(content) // so that no file system compresses it
		for day, one := range all {
			space := f.space(one.name, Plan{Item: work.Item{Repo: work.Repo{ID: one.repoID}}})
			name, dir, dated := one.name, space.file(homeDir), space.file(sealFile)
			if one.name == "" {
				dir, dated = f.cacheOf(one.repoID), f.cacheOf(one.repoID)
				name = strings.TrimPrefix(dir, f.CacheDir+"/")
			}
			paths[name] = dir
			f.ok(os.MkdirAll(dir, 0o700))
			f.ok(os.WriteFile(dir+"/content", content, 0o600))
			if one.name != "" {
				f.ok(space.seal("", true))
			}
			f.ok(os.Chtimes(dated, time.Time{}, time.Date(2020, 1, day+1, 0, 0, 0, 0, time.UTC)))
		}
		f.ok(f.space("item-7", Plan{}).note(taskFile, "uncommitted work"))
		cfg.Sandbox.CacheSize = config.Size(int64(c.room) * dirs.Measure(f.cacheOf(1)).Bytes)
		left := func() (names []string) {
			f.ok(f.Trim(t.Context()))
			for name, dir := range paths {
				if exists(dir) {
					names = append(names, name)
				}
			}
			slices.Sort(names)
			return names
		}

		f.take(c.inUse.name, c.inUse.repoID)
		equal(t, "what is left", strings.Join(left(), " "), c.want)
		f.leave(c.inUse.name)
		equal(t, "how many are left once none is in use", len(left()), c.room)
		equal(t, "the unsealed workspace", f.space("item-7", Plan{}).noted(taskFile), "uncommitted work")
	}
}
