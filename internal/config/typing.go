package config

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// space matches what looks like a space.
const space = `[\t\p{Zs}\x{200B}]`

var (
	// lineParts splits a line into indentation, dash, key and the rest.
	lineParts = regexp.MustCompile(`^(` + space + `*)([-－]` + space + `+)?` +
		`(?:([\w./\[\]０-９Ａ-Ｚａ-ｚ＿-]+)` + space + `*(?:[:：](?:` + space + `+|$)|：))?(.*)$`)
	markdownFence = regexp.MustCompile("^```\\w*\\s*$") // copied along from a page
	gluedValue    = regexp.MustCompile(`^([a-z_]+):([^\s:/].*)$`)
	comment       = regexp.MustCompile(`(^|` + space + `+)#.*$|` + space + `+$`)
	blockHeader   = regexp.MustCompile(`^(&\S+ +)?[|>][-+\d]*$`)
	// needsQuotes matches a cron line, glob, @login or negated command that YAML
	// would take for an alias, a reserved character or a tag.
	needsQuotes = regexp.MustCompile(`^(\*([^\w]|$)|@|![^!])`)
	curlyQuoted = regexp.MustCompile(`^[“”＂„]([^“”＂]*)[“”＂]$|^[‘’＇]([^‘’＇]*)[‘’＇]$`)
	// quoted matches a whole quoted string, over however many lines, and the rest of its last line.
	quoted = regexp.MustCompile(`^("(?:[^"\\]|\\[\s\S])*"|'(?:[^']|'')*')` + space + `*(?:#.*)?(?m:$)`)
	// falseDash matches a list entry that YAML takes for text, because of its dash or the space after it.
	falseDash   = regexp.MustCompile(`^[-－]` + space)
	afterCloser = regexp.MustCompile(`^(\[[^\]"']*\]|\[[^#]*\]|\{[^#]*\})` + space + `*(#.*)?$`)
)

// mendTyping turns what looks like YAML into YAML, line for line: full-width
// spaces and colons, tabs, curly quotes, missing quotes. It leaves the text of
// a block scalar alone, and with wholeStrings also the later lines of a quoted string.
func mendTyping(text string, wholeStrings bool) string {
	var lines []string
	blockParent, blockMargin := -1, "" // the open block scalar's parent column, and its text's indentation
	for end := -1; end < len(text); {  // end is where the last line that was read ends
		line, _, _ := strings.Cut(text[end+1:], "\n")
		end += 1 + len(line)
		part := lineParts.FindStringSubmatch(line)
		indent, dash, key, value := plainIndent(part[1]), part[2], part[3], part[4]
		if part[1] == line || markdownFence.MatchString(line) {
			lines = append(lines, "")
			continue
		}
		if blockParent >= 0 && len(indent) > blockParent {
			if blockMargin == "" {
				blockMargin = marginOf(part[1], blockParent)
			}
			if content, ok := strings.CutPrefix(line, blockMargin); ok {
				line = plainIndent(blockMargin) + content
			}
			lines = append(lines, line)
			continue
		}
		blockParent, blockMargin = -1, ""

		if dash != "" {
			dash = "-" + strings.Repeat(" ", len([]rune(dash))-1)
		}
		if key != "" && dash != "" && !isKey(narrow(key)) { // a list entry that merely contains a colon
			key, value = "", line[len(part[1])+len(part[2]):]
		}
		if glued := gluedValue.FindStringSubmatch(value); key == "" && dash == "" && glued != nil && isKey(glued[1]) {
			key, value = glued[1], glued[2]
		}
		column := len(indent)
		if key != "" {
			key, column = narrow(key)+": ", column+len(dash)
		}
		if blockHeader.MatchString(comment.ReplaceAllString(value, "")) {
			blockParent = column
		}
		if key != "" || dash != "" {
			rest := value
			if wholeStrings {
				rest = text[end-len(value):]
			}
			if whole := quoted.FindStringSubmatch(rest); whole != nil {
				value, end = whole[1], end-len(value)+len(whole[0])
			} else {
				value = mendValue(value)
			}
		}
		lines = append(lines, indent+dash+key+value)
	}
	return strings.Join(lines, "\n")
}

// marginOf keeps the full-width space that opens a Japanese paragraph out of
// the margin, when plain spaces already make one.
func marginOf(indent string, parent int) string {
	if plain := len(indent) - len(strings.TrimLeft(indent, " ")); plain > parent {
		return indent[:plain]
	}
	return indent
}

func plainIndent(indent string) string {
	return narrowSpaces(strings.ReplaceAll(strings.ReplaceAll(indent, "\t", "  "), "\u3000", "  "))
}

func mendValue(value string) string {
	if closed := afterCloser.FindStringSubmatch(value); closed != nil {
		return closed[1]
	}
	if strings.IndexAny(value, `"'[{`) == 0 {
		return value
	}
	value = comment.ReplaceAllString(value, "")
	if curly := curlyQuoted.FindStringSubmatch(value); curly != nil {
		return strconv.Quote(curly[1] + curly[2])
	}
	if needsQuotes.MatchString(value) {
		return strconv.Quote(value)
	}
	return value
}

func isKey(name string) bool {
	return slices.ContainsFunc(allKeys(), func(key string) bool { return lastName(key) == name })
}
