package config

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decodeFile has fill read the file as the YAML that it is. Only if that gives no
// settings are typing mistakes repaired, and then fill starts afresh.
func decodeFile(name string, data []byte, fill func(d *decoder, top *yaml.Node)) error {
	if len(data) > MaxFileBytes {
		return &Error{File: name, Message: errTooLarge.Error() + ": shorten it"}
	}
	text, err := decodeText(data)
	if bad, ok := errors.AsType[encodingError](err); ok {
		return &Error{File: name, Line: bad.line, Message: err.Error() + ": save it as UTF-8"}
	}
	typed := &decoder{file: name}
	for _, line := range lineBreak.Split(text, -1) {
		typed.source = append(typed.source, []rune(line))
	}
	valid := typed.document(text, fill)
	if len(typed.problems) == 0 {
		return nil
	}
	repaired := &decoder{file: name}
	stillValid := repaired.document(mendTyping(text, true), fill)
	// A file that has loaded keeps loading, even if a quote in it closes only once a comment is cut off.
	if len(repaired.problems) > 0 {
		byLine := &decoder{file: name}
		if byLine.document(mendTyping(text, false), fill); len(byLine.problems) == 0 {
			return nil
		}
	}
	if valid && !stillValid {
		return typed.err() // the repairs did harm, so their faults are not the file's
	}
	return repaired.err()
}

// document reports whether text is valid YAML.
func (d *decoder) document(text string, fill func(*decoder, *yaml.Node)) bool {
	d.lines = map[string]int{}
	documents, err := parseDocuments(text)
	switch {
	case err != nil:
		cause := yamlPrefix.ReplaceAllString(err.Error(), "")
		d.report(faultyLine(text, err), "", "this is not valid YAML (%.100s): %s", cause, syntaxRemedy(cause))
	case len(documents) > 1:
		d.report(documents[1].Line, "", "a second document starts here: remove the --- above it")
	case len(documents) == 1:
		fill(d, documents[0])
	default:
		fill(d, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"})
	}
	return err == nil
}

// lineBreak is what the YAML library counts lines by.
var lineBreak = regexp.MustCompile(`[\n\x{85}\x{2028}\x{2029}]`)

// losesBang reports whether a value starts with a single !. YAML drops it, which would
// turn the check `! grep x` into its opposite, and the node keeps no trace of that.
func (d *decoder) losesBang(node *yaml.Node) bool {
	if node.Kind != yaml.ScalarNode || node.Column < 1 || node.Line > len(d.source) {
		return false
	}
	line := d.source[node.Line-1]
	return node.Column < len(line) && line[node.Column-1] == '!' && line[node.Column] != '!'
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
		return "close the quote or bracket; between braces, put quotes around text that has a ? or a comma"
	case strings.Contains(cause, "escape"):
		return "use single quotes around a value with backslashes"
	case strings.Contains(cause, "control char"):
		return "delete the invisible character"
	}
	return "check the indentation and the colon, and put quotes around a value with : # [ { * or &"
}
