package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheHostsZoneIsFoundWhereverItIsKept(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ variable, link, written, want string }{
		{want: "UTC"},
		{variable: "Europe/Berlin", link: "/usr/share/zoneinfo/Asia/Seoul", want: "Europe/Berlin"},
		{variable: ":/usr/share/zoneinfo/America/Lima", want: "America/Lima"},
		{variable: ":/etc/localtime", link: "../usr/share/zoneinfo/posix/Asia/Seoul", written: "Etc/UTC\n", want: "Asia/Seoul"},
		{link: "/var/db/timezone/zoneinfo/Europe/Paris", want: "Europe/Paris"},
		{written: "Africa/Lagos\r\n", want: "Africa/Lagos"},
	} {
		etc := t.TempDir()
		err := os.WriteFile(filepath.Join(etc, "timezone"), []byte(c.written), 0o600)
		if err == nil && c.link != "" {
			err = os.Symlink(c.link, filepath.Join(etc, "localtime"))
		}
		if got := hostZone(c.variable, etc); err != nil || got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
