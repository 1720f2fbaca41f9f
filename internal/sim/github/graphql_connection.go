package github

import (
	"strconv"
	"strings"
)

const cursorPrefix = "cursor:"

type pageArgs struct {
	First int
	After string
}

type connection[Node any] struct {
	Nodes    []Node
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

// listOf is a connection over all of a list.
func listOf[T, Node any](items []T, render func(T) Node) resolver[pageArgs, connection[Node]] {
	return func(args pageArgs) (*connection[Node], *queryError) { return paginate(args, items, render) }
}

func paginate[T, Node any](args pageArgs, items []T, render func(T) Node) (*connection[Node], *queryError) {
	switch {
	case args.First == 0:
		return nil, &queryError{Type: "MISSING_PAGINATION_BOUNDARIES", Message: "You must provide a `first` value to paginate a connection."}
	case args.First < 0 || args.First > 100:
		return nil, &queryError{Type: "EXCESSIVE_PAGINATION", Message: "A connection returns between 1 and 100 records."}
	}
	passed, _ := strconv.Atoi(strings.TrimPrefix(args.After, cursorPrefix)) // without a cursor, none
	from := min(max(passed, 0), len(items))
	to := min(from+args.First, len(items))
	page := &connection[Node]{Nodes: mapped(items[from:to], render)}
	page.PageInfo.HasNextPage = to < len(items)
	if to > from {
		page.PageInfo.EndCursor = new(cursorPrefix + strconv.Itoa(to))
	}
	return page, nil
}
