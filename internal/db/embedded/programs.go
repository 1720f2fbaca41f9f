package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// oldest is the earliest major version that factory's SQL and its queue run on.
const oldest = 14

// Programs is one installation of PostgreSQL.
type Programs struct {
	Dir   string
	Major int
}

// Path returns the path of one of its programs, such as "pg_dump".
func (p Programs) Path(name string) string { return filepath.Join(p.Dir, name) }

// Installed returns the programs that Start would run in dir. It starts and changes nothing.
func Installed(dir string) (Programs, error) {
	major, err := (&cluster{dir: dir}).dataVersion()
	if err != nil {
		return Programs{}, err
	}
	return Find(major)
}

// Supports reports whether factory runs on a major version of PostgreSQL.
func Supports(major int) bool { return major >= oldest }

// Find returns the installed PostgreSQL server of the given major version, or
// the newest one when major is 0.
func Find(major int) (Programs, error) {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	for _, layout := range []string{
		"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
		"/usr/pgsql-*/bin",                  // Red Hat, from postgresql.org
		"/usr/lib64/pgsql/postgresql-*/bin", // Fedora's previous version
		"/usr/lib/postgresql[0-9]*/bin",     // SUSE
		"/usr/libexec/postgresql[0-9]*",     // Alpine
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
		"/usr/local/pgsql/bin",
		"/usr/bin",
	} {
		matches, _ := filepath.Glob(layout) // the patterns are well formed
		dirs = append(dirs, matches...)
	}
	return choose(dirs, major)
}

func choose(dirs []string, major int) (Programs, error) {
	var newest Programs
	var seen []string
	for _, dir := range dirs {
		server, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
		if err != nil || !filepath.IsAbs(dir) || slices.Contains(seen, server) {
			continue
		}
		seen = append(seen, server)
		found := inspect(filepath.Dir(server))
		if major != 0 && found.Major == major {
			return found, nil
		}
		if found.Major > newest.Major {
			newest = found
		}
	}
	switch {
	case major != 0:
		return Programs{}, work.WithRemedy(fmt.Errorf("the data was made by PostgreSQL %d, which is not installed", major), howToInstall(major))
	case newest.Major == 0:
		return Programs{}, work.WithRemedy(errors.New("no PostgreSQL server is installed"), howToInstall(0)+", or set FACTORY_DATABASE_URL")
	case newest.Major < oldest:
		return Programs{}, work.WithRemedy(fmt.Errorf("the PostgreSQL in %s is version %d and factory needs %d or later",
			newest.Dir, newest.Major, oldest), howToInstall(0))
	}
	return newest, nil
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// inspect returns the zero Programs when dir holds no working server.
func inspect(dir string) Programs {
	found := Programs{Dir: dir}
	if _, err := exec.LookPath(found.Path("initdb")); err != nil {
		return Programs{}
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, found.Path("postgres"), "--version")
	cmd.Env = []string{"LC_ALL=C"}
	out, _ := cmd.Output()
	version := versionLine.FindSubmatch(out)
	if version == nil {
		return Programs{}
	}
	found.Major, _ = strconv.Atoi(string(version[1]))
	return found
}

func howToInstall(major int) string {
	apt, dnf, brew := "postgresql", "postgresql-server", "postgresql@17"
	if major != 0 {
		version := strconv.Itoa(major)
		apt, dnf, brew = "postgresql-"+version, "postgresql"+version+"-server", "postgresql@"+version
	}
	if runtime.GOOS == "darwin" {
		return "run `brew install " + brew + "`"
	}
	return "run `sudo apt-get install " + apt + "` or `sudo dnf install " + dnf + "`"
}
