// Package patch reads a unified diff for showing it. It takes any text, since
// a stored patch may be cut short or have a secret masked in the middle of a hunk.
package patch

import (
	"cmp"
	"strconv"
	"strings"
)

// Status is what happened to a file.
type Status string

// The statuses of a file.
const (
	Added    Status = "added"
	Deleted  Status = "deleted"
	Modified Status = "modified"
	Renamed  Status = "renamed"
)

// File is the change to one file.
type File struct {
	Path             string // empty in a diff that is not git's
	OldPath          string // set after a rename
	Status           Status
	OldMode, NewMode string // empty unless git mentions them
	Binary           bool
	Added, Removed   int

	hunks string
}

const fileStart = "diff --git "

// Files splits a patch. It counts lines, but leaves reading them to File.Lines.
func Files(patch string) []File {
	var files []File
	for patch != "" {
		end := strings.Index(patch, "\n"+fileStart) + 1
		if end == 0 {
			end = len(patch)
		}
		file := readFile(patch[:end])
		patch = patch[end:]
		// Git writes a change of type, such as to a link, as a deletion and an addition.
		if last := len(files) - 1; last >= 0 && files[last].Path == file.Path {
			before := files[last]
			file.Status, file.OldMode, file.Removed = Modified, before.OldMode, before.Removed
			file.hunks, file.Binary = before.hunks+file.hunks, before.Binary || file.Binary
			files = files[:last]
		}
		files = append(files, file)
	}
	return files
}

func readFile(section string) File {
	file := File{Status: Modified}
	header, _, hasHunks := strings.Cut(section, "\n@@ ")
	if hasHunks {
		file.hunks = section[len(header)+1:]
	}
	file.Added, file.Removed = strings.Count(file.hunks, "\n+"), strings.Count(file.hunks, "\n-")
	for line := range strings.SplitSeq(header, "\n") {
		var value string
		is := func(prefix string) (found bool) {
			value, found = strings.CutPrefix(line, prefix)
			return found
		}
		switch {
		case is(fileStart):
			file.Path = pathOf(value)
		case is("new file mode "):
			file.Status, file.NewMode = Added, value
		case is("deleted file mode "):
			file.Status, file.OldMode = Deleted, value
		case is("old mode "):
			file.OldMode = value
		case is("new mode "):
			file.NewMode = value
		case is("rename from "):
			file.Status, file.OldPath = Renamed, unquoted(value)
		case is("rename to "):
			file.Path = unquoted(value)
		case is("GIT binary patch"), is("Binary files "):
			file.Binary = true
			return file
		}
	}
	return file
}

// pathOf reads "a/x b/x". A name may hold spaces, but the halves are equally
// long unless the file was renamed, and then later lines name it.
func pathOf(names string) string {
	return cmp.Or(strings.TrimPrefix(unquoted(names[:len(names)/2]), "a/"), names)
}

// unquoted undoes git's quoting, whose escapes are also Go's.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
