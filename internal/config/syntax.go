package config

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parse returns the file's top node, or nil when it is empty or unreadable.
func (d *decoder) parse(data []byte) *yaml.Node {
	if len(data) > MaxFileBytes {
		d.report(0, "", "%v: shorten it", errTooLarge)
		return nil
	}
	text, err := decodeText(data)
	if bad, ok := errors.AsType[encodingError](err); ok {
		d.report(bad.line, "", "%v: save it as UTF-8", err)
		return nil
	}
	text = mendTyping(text)
	documents, err := parseDocuments(text)
	switch {
	case err != nil:
		cause := yamlPrefix.ReplaceAllString(err.Error(), "")
		d.report(faultyLine(text, err), "", "this is not valid YAML (%.100s): %s", cause, syntaxRemedy(cause))
	case len(documents) > 1:
		d.report(documents[1].Line, "", "a second document starts here: remove the --- above it")
	case len(documents) == 1:
		return documents[0]
	}
	return nil
}

// parseDocuments leaves out empty documents.
func parseDocuments(text string) (documents []*yaml.Node, err error) {
	stream := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !isNull(document.Content[0]) {
			documents = append(documents, document.Content[0])
		}
	}
}

var yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// faultyLine finds the shortest start of text that has the same fault. The
// parser itself names no line, or the one on which the enclosing block begins.
func faultyLine(text string, fault error) int {
	lines := strings.SplitAfter(text, "\n")
	cause := yamlPrefix.ReplaceAllString(fault.Error(), "")
	good, bad := 0, len(lines)
	for bad-good > 1 {
		middle := (good + bad) / 2
		_, err := parseDocuments(strings.Join(lines[:middle], ""))
		if err != nil && strings.HasSuffix(err.Error(), cause) {
			bad = middle
		} else {
			good = middle
		}
	}
	return bad
}

func syntaxRemedy(cause string) string {
	switch {
	case strings.Contains(cause, "end of stream"), strings.Contains(cause, "expected ','"):
		return "close the quote or bracket"
	case strings.Contains(cause, "escape"):
		return "use single quotes around a value with backslashes"
	case strings.Contains(cause, "control char"):
		return "delete the invisible character"
	}
	return "check the indentation and the colon, and put quotes around a value with : # [ { * or &"
}
