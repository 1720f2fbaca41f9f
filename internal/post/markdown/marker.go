package markdown

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Marker returns the last line of a post, by which factory knows it again.
// kind is made of letters, digits and any of "_-.:/".
func Marker(kind string, itemID int64) string {
	return fmt.Sprintf("<!-- factory:%s:%d -->", kind, itemID)
}

var markerLine = regexp.MustCompile(`^<!-- factory:([\w./:-]+):(0|[1-9]\d*) -->$`)

// ParseMarker reads the marker that is the whole last line of body. One that is
// quoted, indented or followed by text does not count.
func ParseMarker(body string) (kind string, itemID int64, ok bool) {
	body = strings.TrimRight(body, " \t\r\n")
	match := markerLine.FindStringSubmatch(body[strings.LastIndexByte(body, '\n')+1:])
	if match == nil {
		return "", 0, false
	}
	itemID, err := strconv.ParseInt(match[2], 10, 64)
	if err != nil {
		return "", 0, false
	}
	return match[1], itemID, true
}
