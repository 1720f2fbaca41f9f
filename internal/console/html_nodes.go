package console

import (
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func element(name atom.Atom) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: name, Data: name.String()}
}

func textNode(text string) *html.Node { return &html.Node{Type: html.TextNode, Data: text} }

func textElement(name atom.Atom, class, text string) *html.Node {
	node := element(name)
	node.Attr = []html.Attribute{{Key: "class", Val: class}}
	node.AppendChild(textNode(text))
	return node
}

func inside(node *html.Node, names ...atom.Atom) bool {
	for above := range node.Ancestors() {
		if slices.Contains(names, above.DataAtom) {
			return true
		}
	}
	return false
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func setAttribute(node *html.Node, name, value string) {
	toggleAttribute(node, name, false)
	node.Attr = append(node.Attr, html.Attribute{Key: name, Val: value})
}

// toggleAttribute adds or removes an attribute that has no value, and reports whether that changed the node.
func toggleAttribute(node *html.Node, name string, on bool) (changed bool) {
	before := len(node.Attr)
	node.Attr = slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == name })
	if on {
		node.Attr = append(node.Attr, html.Attribute{Key: name})
	}
	return len(node.Attr) != before
}
