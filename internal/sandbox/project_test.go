package sandbox

import "testing"

func TestAProjectHasFixedPathsUnderBubblewrap(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			f.spec.Project = "app"
			want := f.spec
			if mode == Bubblewrap {
				want = Spec{Dir: "/sandbox/src/app", Home: "/sandbox/home", Cache: "/sandbox/cache"}
				f.fails(t, "ls "+f.spec.Dir+" || ls "+f.spec.Home+" || ls "+f.spec.Cache)
			}
			f.prints(t, `touch made ~/made "$GOCACHE"; echo "$(pwd -P) $HOME $GOCACHE"`, want.Dir+" "+want.Home+" "+want.Cache+"/go-build")
			if !exists(f.spec.Dir+"/made") || !exists(f.spec.Home+"/made") || !exists(f.spec.Cache+"/go-build") {
				t.Error("what was written is not in the spec's directories")
			}
			if f.spec.ReadOnly = true; mode != None {
				f.fails(t, "touch other")
			}
		})
	}
}

func TestWritesToALayerDoNotReachTheCache(t *testing.T) {
	f := newFixture(t, Options{Mode: Bubblewrap})
	write(t, f.spec.Cache+"/edited", "shared")
	write(t, f.spec.Cache+"/removed", "shared")
	f.spec.Project, f.spec.CacheLayer = "app", f.state+"/layer"
	const spoil = "cd /sandbox/cache; printf own | tee edited > new; rm removed"
	if f.LayersCaches() {
		f.succeeds(t, spoil)
		f.prints(t, "cd /sandbox/cache; grep . *", "edited:own\nnew:own")
	} else if _, err := f.Shell(t.Context(), f.spec, spoil); err == nil {
		t.Error("a layer that cannot be had was left out in silence")
	}
	f.spec.CacheLayer = ""
	f.prints(t, "cd /sandbox/cache; grep . *", "edited:shared\nremoved:shared")
	if newFixture(t, Options{Mode: None}).LayersCaches() {
		t.Error("only bubblewrap can make a layer")
	}
}

func TestSettingsAreNotWrittenThroughALink(t *testing.T) {
	f, outside := newFixture(t, Options{Mode: Bubblewrap}), t.TempDir()
	f.succeeds(t, "rm -r ~/.config; ln -s "+outside+" ~/.config")
	if f.succeeds(t, "true"); exists(outside + "/pnpm") {
		t.Error("the daemon followed a link out of the home")
	}
}
