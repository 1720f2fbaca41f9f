package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	// maxExpanded bounds a file with its aliases followed. Each value counts as
	// its length plus valueCost.
	maxExpanded = 4 * MaxFileBytes
	valueCost   = 32
	maxProblems = 10
)

// decoder fills a settings struct from YAML, collecting what is wrong.
type decoder struct {
	file     string
	operator bool     // false for a repository's file
	source   [][]rune // the lines as they were typed; nil once they are repaired

	problems []error
	expanded int
	lines    map[string]int // where each key was set
	repos    []typedRepo
}

// typedRepo is a repository as it was written, which may name a server.
type typedRepo struct {
	text, key string
	line      int
}

func (d *decoder) report(line int, key, format string, args ...any) {
	if !d.done() {
		d.problems = append(d.problems, &Error{File: d.file, Line: line, Key: key, Message: fmt.Sprintf(format, args...)})
	}
}

func (d *decoder) done() bool { return len(d.problems) >= maxProblems || d.expanded > maxExpanded }

func (d *decoder) err() error { return errors.Join(d.problems...) }

// follow resolves an alias. It returns nil once reading should stop.
func (d *decoder) follow(node *yaml.Node) *yaml.Node {
	line := node.Line
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	cost := valueCost + len(node.Value)
	if d.expanded+cost > maxExpanded {
		d.report(line, "", "the file holds too much once its aliases are followed: shorten it, or write the values out")
	}
	if d.expanded += cost; d.done() {
		return nil
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// value stores node in target, by the rules in tag.
func (d *decoder) value(node *yaml.Node, target reflect.Value, key string, tag reflect.StructTag) {
	d.lines[key] = node.Line
	if d.losesBang(node) {
		d.report(node.Line, key, "YAML takes the ! for a tag, and no setting has one: put quotes around the value")
		return
	}
	// A key with nothing after it counts as left out.
	if node = d.follow(node); node == nil || isNull(node) {
		return
	}
	if target.Kind() == reflect.Pointer {
		target.Set(reflect.New(target.Type().Elem()))
		target = target.Elem()
	}
	switch {
	case target.Kind() == reflect.Slice:
		d.list(node, target, key, tag)
	case target.Kind() == reflect.Map:
		d.table(node, target, key, tag)
	case target.Type() == reflect.TypeFor[Owner]() && node.Kind == yaml.ScalarNode:
		d.scalar(node, target.FieldByName("Name"), key, `format:"owner"`)
	case target.Type() == reflect.TypeFor[Step]():
		d.step(node, target, key)
	case isSection(target.Type()):
		d.section(node, target, key)
	case node.Kind != yaml.ScalarNode:
		d.report(node.Line, key, "expected one value, found a list or keys: write one, in quotes if it has a colon or brackets")
	default:
		d.scalar(node, target, key, tag)
	}
}

func (d *decoder) section(node *yaml.Node, target reflect.Value, key string) {
	fields := fieldsOf(target.Type())
	if node.Kind != yaml.MappingNode {
		d.report(node.Line, key, "expected keys, found a value or a list: write lines like \"%s: …\"", fields[0].name)
		return
	}
	for _, entry := range d.entries(node, key, fold) {
		name := entry.name.Value
		at := slices.IndexFunc(fields, func(f field) bool { return fold(f.name) == fold(name) })
		switch {
		case at < 0:
			d.report(entry.name.Line, key, "%s", d.unknownKey(name, fields))
		case fields[at].tag.Get("only") == "operator" && !d.operator:
			d.report(entry.name.Line, join(key, fields[at].name), "only the operator may set this: move it to per_repo in factory's config")
		default:
			f := fields[at]
			d.value(entry.value, target.Field(f.index), join(key, f.name), f.tag)
		}
	}
}

// table reads a map, whose keys the writer chooses.
func (d *decoder) table(node *yaml.Node, target reflect.Value, key string, tag reflect.StructTag) {
	target.Set(reflect.MakeMap(target.Type()))
	if node.Kind != yaml.MappingNode {
		d.report(node.Line, key, "expected keys, found a value or a list: write indented lines like \"name: value\"")
		return
	}
	format := tag.Get("keys")
	identity := func(typed string) string {
		if name, err := normalise(format, typed); err == nil {
			return name
		}
		return typed
	}
	for _, entry := range d.entries(node, key, identity) {
		name, err := d.text(entry.name, key, format)
		if err != nil {
			d.report(entry.name.Line, key, "%v", err)
			continue
		}
		element := reflect.New(target.Type().Elem()).Elem()
		if price, ok := reflect.TypeAssert[*Price](element.Addr()); ok {
			d.price(entry.value, price, join(key, name))
		} else {
			d.value(entry.value, element, join(key, name), tag)
		}
		target.SetMapIndex(reflect.ValueOf(name), element)
	}
}

type entry struct{ name, value *yaml.Node }

// entries lists a mapping's own keys, then those that it merges in with <<.
// Two names are the same key when identity makes them equal.
func (d *decoder) entries(node *yaml.Node, key string, identity func(string) string) []entry {
	var all []entry
	seen := map[string]int{}
	for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
		source := d.follow(queue[0])
		if source == nil {
			return nil
		}
		if source.Kind != yaml.MappingNode {
			d.report(queue[0].Line, key, "<< merges only keys: point it at an anchor that has keys")
			continue
		}
		for pair := range slices.Chunk(source.Content, 2) {
			name, value := d.follow(pair[0]), pair[1]
			if name == nil {
				return nil
			}
			first, repeated := seen[identity(name.Value)]
			switch {
			case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
				queue = append(queue, value.Content...)
			case name.ShortTag() == "!!merge":
				queue = append(queue, value)
			case !repeated:
				seen[identity(name.Value)] = name.Line
				all = append(all, entry{name, value})
			case source == node:
				d.report(name.Line, key, "%s is already set on line %d: keep one of the two", quote(name.Value), first)
			}
		}
	}
	return all
}

func (d *decoder) list(node *yaml.Node, target reflect.Value, key string, tag reflect.StructTag) {
	target.Set(reflect.MakeSlice(target.Type(), 0, 0))
	if d.source != nil && node.Style == 0 && falseDash.MatchString(node.Value) {
		d.report(node.Line, key, "this only looks like a list: start each entry with a plain dash and a plain space")
	}
	isText := slices.Contains([]string{"shell", "pattern", "directory", "argument"}, tag.Get("format"))
	mayRepeat := isText || target.Type() == reflect.TypeFor[[]Step]()
	seen := map[string]bool{}
	for i, item := range listItems(node, isText) {
		itemKey := fmt.Sprintf("%s[%d]", key, i)
		element := reflect.New(target.Type().Elem()).Elem()
		known := len(d.problems)
		d.value(item, element, itemKey, tag)
		if element.IsZero() && len(d.problems) == known {
			d.report(item.Line, itemKey, "the entry is empty: fill it in or remove it")
		}
		if d.done() {
			return
		}
		// A name that is listed twice is listed; a command may be meant to run twice.
		if identity := strings.ToLower(fmt.Sprint(element)); mayRepeat || !seen[identity] {
			seen[identity] = true
			d.lines[fmt.Sprintf("%s[%d]", key, target.Len())] = item.Line
			target.Set(reflect.Append(target, element))
		}
	}
}

// listItems takes one value for a list of one, and names that were typed as one
// value for several.
func listItems(node *yaml.Node, isText bool) []*yaml.Node {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		if node.Kind == yaml.ScalarNode && strings.TrimSpace(node.Value) == "" {
			return nil
		}
		items = []*yaml.Node{node}
	}
	var all []*yaml.Node
	for _, item := range items {
		names := splitNames(item.Value)
		if isText || item.Kind != yaml.ScalarNode || len(names) == 0 || isNull(item) {
			all = append(all, item)
			continue
		}
		for _, name := range names {
			all = append(all, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: name, Line: item.Line})
		}
	}
	return all
}
