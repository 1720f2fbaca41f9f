package gitwt

import "testing"

func TestAttribute(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	sha := o.push("main", files{".gitattributes": "*.bin filter=lfs\non filter\n", "d/.gitattributes": "off.bin -filter\n"})
	o.push("main", files{".gitattributes": gone})
	m := o.fetch()
	for _, at := range []string{sha, o.git(o.clone, "rev-parse", sha+"^{tree}")} {
		values, err := m.Attribute(ctx, at, "filter", []string{"d/a\n b.bin", "d/off.bin", "on", "other"})
		o.ok(err)
		equal(t, "values", values, map[string]string{"d/a\n b.bin": "lfs", "d/off.bin": "unset", "on": "set"})
	}
	if _, err := m.Attribute(ctx, "origin/main", "filter", []string{"on"}); err == nil {
		t.Error("a branch was accepted for a SHA")
	}
}
