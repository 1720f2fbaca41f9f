package console

import (
	"bytes"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// refill puts what was entered back into the form that posts to path. It reports false if the page no longer has that form.
func refill(page []byte, path string, entered url.Values) (_ []byte, found bool, err error) {
	document, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, false, err
	}
	nodes := slices.Collect(document.Descendants())
	at := slices.IndexFunc(nodes, func(n *html.Node) bool { return n.DataAtom == atom.Form && attribute(n, "action") == path })
	if at < 0 {
		return page, false, nil
	}
	form, left := nodes[at], maps.Clone(entered)
	for _, node := range nodes {
		if given := initialText(node); belongsTo(node, form) && fill(node, left) {
			setAttribute(node, "data-entered", given) // so that a live page keeps it, and can discard it
			for ancestor := range node.Ancestors() {
				if ancestor.DataAtom == atom.Details {
					setAttribute(ancestor, "open", "")
				}
			}
		}
	}
	var filled bytes.Buffer
	err = html.Render(&filled, document)
	return filled.Bytes(), true, err
}

func belongsTo(node, form *html.Node) bool {
	if attribute(node, "name") == "" || attribute(node, "type") == "hidden" {
		return false
	}
	if owner := attribute(node, "form"); owner != "" {
		return owner == attribute(form, "id")
	}
	return slices.Contains(slices.Collect(node.Ancestors()), form)
}

func initialText(field *html.Node) string {
	if field.DataAtom == atom.Textarea && field.FirstChild != nil {
		return field.FirstChild.Data
	}
	return attribute(field, "value")
}

// fill gives a field the first value that is left for its name, and reports whether that changed it.
func fill(field *html.Node, left url.Values) (changed bool) {
	name := attribute(field, "name")
	if kind := attribute(field, "type"); kind == "checkbox" || kind == "radio" {
		return toggleAttribute(field, "checked", slices.Contains(left[name], attribute(field, "value")))
	}
	if len(left[name]) == 0 {
		return false
	}
	value := strings.ReplaceAll(left[name][0], "\r\n", "\n")
	left[name] = left[name][1:]
	switch field.DataAtom {
	case atom.Input:
		changed = attribute(field, "value") != value
		setAttribute(field, "value", value)
	case atom.Textarea:
		if field.FirstChild == nil {
			field.AppendChild(textNode(""))
		}
		changed, field.FirstChild.Data = field.FirstChild.Data != value, value
	case atom.Select:
		for option := range field.Descendants() {
			if option.DataAtom == atom.Option {
				changed = toggleAttribute(option, "selected", attribute(option, "value") == value) || changed
			}
		}
	}
	return changed
}

// typedText lists the text that a person typed into a form, for a page that has no place for it.
func typedText(entered url.Values) string {
	notTyped := []string{onceField, "back", "code", "decision", "digest", "direct", "duration", "edit", "key", "repo"}
	var texts []string
	for _, name := range slices.Sorted(maps.Keys(entered)) {
		for _, text := range entered[name] {
			text = strings.TrimSpace(text)
			if text != "" && !slices.Contains(notTyped, name) {
				texts = append(texts, text)
			}
		}
	}
	return strings.Join(texts, "\n\n")
}
