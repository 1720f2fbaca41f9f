package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/testrun"
	"github.com/atelier-works/factory/internal/work"
)

const (
	maxReportBytes   = 64 << 20 // for all of one command's reports
	maxReportExcerpt = 6000
	maxUnread        = 3
)

// readReports adds the tests in the JUnit files that were written since the command began.
func (o *Outcome) readReports(dir string, globs []string, began time.Time) {
	if len(globs) == 0 {
		return
	}
	room, messages := int64(maxReportBytes), ""
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		var stat unix.Stat_t
		file := filepath.Join(dir, name)
		// Unlike the time of modification, the time of change cannot be set by a command.
		if err != nil || entry.IsDir() || unix.Lstat(file, &stat) != nil || time.Unix(stat.Ctim.Unix()).Before(began) || !isReport(globs, name) {
			return nil
		}
		// A runner may pass on scraps of TAP from the code under test. Beside its report, their lack of an end says nothing.
		if o.Reports++; o.Reports == 1 && len(o.Tests.Failed()) == 0 {
			o.Tests.Stopped = false
		}
		var excerpt string
		switch room -= stat.Size; {
		case !entry.Type().IsRegular():
			err = errors.New("it is not a regular file")
		case room < 0:
			err = fmt.Errorf("the reports are larger than %d MiB", maxReportBytes>>20)
		default:
			excerpt, err = o.readReport(file)
		}
		if err != nil {
			o.noteUnread(name, err)
		} else if len(messages) < maxReportExcerpt && excerpt != "" {
			messages += excerpt + "\n"
		}
		return nil
	})
	if messages != "" {
		o.Excerpt = withNewLines(strings.TrimSpace(work.Shorten(messages, maxReportExcerpt)), o.Excerpt)
	}
}

// withNewLines adds those lines of more that text lacks, since most runners print what they also report.
func withNewLines(text, more string) string {
	lines, known := strings.Split(text, "\n"), map[string]bool{"": true}
	for _, line := range lines {
		known[strings.TrimSpace(line)] = true
	}
	for line := range strings.SplitSeq(more, "\n") {
		if !known[strings.TrimSpace(line)] {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

// isReport takes only the XML files of a directory, since runners put logs beside them.
func isReport(globs []string, name string) bool {
	return inspect.Matches(globs, name) && (strings.EqualFold(path.Ext(name), ".xml") || !inspect.Matches(globs, path.Dir(name)))
}

func (o *Outcome) readReport(name string) (excerpt string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return "", errors.New("it cannot be opened") // the cause names a path of this host
	}
	defer file.Close()
	tests, excerpt, err := testrun.ReadJUnit(file)
	o.Tests.Add(tests)
	return excerpt, err
}

func (o *Outcome) noteUnread(name string, cause error) {
	o.Tests.Incomplete = true
	if len(o.Unread) < maxUnread {
		o.Unread = append(o.Unread, work.Reason{
			Code: "unreadable_report", Message: fmt.Sprintf("The test report %s was not read: %s.", work.Code(name), work.Shorten(cause.Error(), 200)),
			Next: "Have the check write JUnit XML there, or correct `test_reports`.",
		})
	}
}
