package github

import (
	"strconv"
	"strings"
)

// listOf is a connection over all of a list.
func listOf[T any](items []T, render func(T) node) resolver {
	return connection("", func(arguments) []T { return items }, render)
}

// connection pages through the items that its further arguments select.
func connection[T any](takes string, selected func(arguments) []T, render func(T) node) resolver {
	return resolver{"first last after before " + takes, func(args arguments) any {
		items := selected(args)
		first, last := args.int("first"), args.int("last")
		if first > 100 || last > 100 || first < 0 || last < 0 {
			return &queryError{Type: "EXCESSIVE_PAGINATION", Message: "A connection returns between 1 and 100 records."}
		}
		from, to := 0, len(items)
		if at, found := cursorIndex(args.string("after")); found {
			from = min(at+1, to)
		}
		if at, found := cursorIndex(args.string("before")); found {
			to = max(min(at, to), from)
		}
		if first > 0 {
			to = min(to, from+first)
		}
		if last > 0 {
			from = max(from, to-last)
		}
		n := pageNode(mapped(items[from:to], render), from, len(items))
		if (first == 0) == (last == 0) {
			unbounded := &queryError{
				Type:    "MISSING_PAGINATION_BOUNDARIES",
				Message: "You must provide either a `first` or a `last` value to paginate a connection.",
			}
			n["nodes"], n["edges"] = unbounded, unbounded
		}
		return n
	}}
}

func pageNode(nodes []node, from, total int) node {
	edges := make([]node, len(nodes))
	for i, n := range nodes {
		edges[i] = node{"__typename": "Edge", "node": n, "cursor": cursorPrefix + strconv.Itoa(from+i)}
	}
	info := node{
		"__typename": "PageInfo", "startCursor": nil, "endCursor": nil,
		"hasPreviousPage": from > 0, "hasNextPage": from+len(nodes) < total,
	}
	if len(edges) > 0 {
		info["startCursor"], info["endCursor"] = edges[0]["cursor"], edges[len(edges)-1]["cursor"]
	}
	return node{"__typename": "Connection", "nodes": nodes, "edges": edges, "pageInfo": info, "totalCount": total}
}

const cursorPrefix = "cursor:"

func cursorIndex(cursor string) (int, bool) {
	at, err := strconv.Atoi(strings.TrimPrefix(cursor, cursorPrefix))
	return at, err == nil && at >= 0
}
