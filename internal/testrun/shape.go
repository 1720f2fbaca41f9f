package testrun

import (
	"regexp"
	"strings"
)

var (
	// wordRoles is about numbers: a date, a time or a port is told from a count by the word beside it.
	wordRoles = roles(map[wordRole]string{
		label:    "line Line column col pid Pid PID process port Port seed Seed SEED goroutine ok duration_ms sh elapsed",
		calendar: "Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec UTC GMT AM PM",
		unit:     "ns us µs ms s sec secs second seconds milliseconds min minute minutes",
	})
	// volatileValue matches a duration, a date, a time, an address or a long id.
	volatileValue = regexp.MustCompile(`^(?:(?:[\d.]+(?:ns|us|µs|ms|s|m|h))+|\d{4}[-/]\d\d[-/]\d\d.*|\d\d?/\d\d?/\d{4}|[\d.]*:\d+:.*|[\d.]+:\d.*|:\d{4,5}|` +
		`\+?0x[0-9a-f]{2,}|[0-9a-f-]{16,}|(?:node|pid|port|seed):\d+)$`)
)

type wordRole int

const (
	label wordRole = iota + 1
	calendar
	unit
)

func roles(lists map[wordRole]string) map[string]wordRole {
	all := map[string]wordRole{}
	for role, list := range lists {
		for word := range strings.FieldsSeq(list) {
			all[word] = role
		}
	}
	return all
}

func inWord(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= '-' && c <= ':' || c >= '@' && c <= 'Z' || c == '_' || c == '+' || c == '~' || c >= 0x80
}

func wordLength(text string) int {
	n := 0
	for n < len(text) && inWord(text[n]) {
		n++
	}
	return n
}

// appendShape appends what is left of a line without the parts that differ between two runs of the same code.
// It goes word by word, since one expression over every line would be ten times slower.
func appendShape(shape []byte, line string) []byte {
	line = strings.Replace(line, "(cached)", "", 1)
	previous := ""
	for at := 0; at < len(line); {
		n := wordLength(line[at:])
		if n == 0 {
			// A ruler's length depends on the text in it, and some tools add "(12ms)" only when it is slow.
			c := line[at]
			if ruler := at > 2 && line[at-1] == c && line[at-2] == c; c != ' ' && c != '\t' && c != '(' && c != ')' && !ruler {
				shape = append(shape, c)
			}
			at++
			continue
		}
		word, before, after := strings.TrimRight(line[at:at+n], ".:"), line[:at], line[at+n:]
		at += n
		if isNumber(word) && isVolatileNumber(word, previous, before, after) {
			continue
		}
		if stable := stableWord(word); stable != "" {
			shape = append(append(shape, stable...), ' ')
		} else if wordRoles[word] != calendar {
			continue
		}
		previous = strings.TrimLeft(word, "-")
	}
	return shape
}

func isNumber(word string) bool {
	return word != "" && word[0] <= '9' && strings.Trim(word, digits+".") == ""
}

// isVolatileNumber reports whether a number differs between runs, as a time, a port or a process id does.
func isVolatileNumber(number, previous, before, after string) bool {
	after = strings.TrimLeft(after, " ")
	role := wordRoles[previous]
	bracketed := strings.HasSuffix(before, " (") && strings.HasPrefix(after, ")") || strings.HasSuffix(before, "[") && strings.HasPrefix(after, "]:")
	return role == label || role == calendar || wordRoles[strings.TrimRight(after[:wordLength(after)], ".")] == unit ||
		len(number) >= 10 && !strings.Contains(number, ".") || // seconds since 1970
		len(number) >= 3 && bracketed || // a process or a thread
		strings.HasPrefix(after, "|") && previous == "" || // the margin of quoted source
		strings.Contains(previous, ".") && (strings.HasPrefix(after, "):") || strings.HasPrefix(after, ",") && strings.HasSuffix(before, "(")) // file.ts(3,5):
}

// stableWord returns the part of a word that is the same in every run, which may be nothing.
func stableWord(word string) string {
	if role := wordRoles[word]; role == calendar || role == unit {
		return ""
	}
	if hasAnyPrefix(word, "/", "../", "file://") {
		word = stableName(word)
	}
	if !strings.ContainsAny(word, digits) {
		return word
	}
	if (word[0] <= ':' || len(word) >= 16 || strings.Contains(word, ":")) && volatileValue.MatchString(word) {
		return ""
	}
	// A line and a column follow a file's name, and a port a host's.
	if name := strings.TrimRight(word, digits+":"); strings.HasPrefix(word[len(name):], ":") && containsAny(name, ".", "/", "localhost", "file") {
		return name
	}
	if colon := strings.LastIndexByte(word, ':'); colon > 0 && strings.HasPrefix(word, "http") && colon > len("https") {
		return word[:colon] + strings.TrimLeft(word[colon+1:], digits)
	}
	// Cargo ends the names of its binaries with a hash.
	if dash := len(word) - 17; dash > 0 && word[dash] == '-' && strings.Trim(word[dash+1:], digits+"abcdef") == "" {
		return word[:dash]
	}
	if hasAnyPrefix(word, "tmp", ".tmp", "go-build") {
		return ""
	}
	return word
}

// stableName returns the last element of an absolute path, or nothing if that looks made up for one run.
func stableName(path string) string {
	path = strings.TrimRight(path, "/")
	slash := strings.LastIndexByte(path, '/') + 1
	directory, name := path[:slash], path[slash:]
	if strings.HasSuffix(directory, "/tmp/") || hasAnyPrefix(name, "tmp", ".tmp") || !strings.Contains(name, ".") && strings.ContainsAny(name, digits) {
		return ""
	}
	return name
}
