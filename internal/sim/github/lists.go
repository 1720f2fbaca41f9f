package github

import "slices"

// mapped returns f of each item, and never nil, which JSON would show as null.
func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// filtered returns the items to keep, in a slice of their own.
func filtered[T any](items []T, keep func(T) bool) []T {
	var out []T
	for _, item := range items {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// find returns the first item that fits, or nil.
func find[T any](items []*T, fits func(*T) bool) *T {
	if at := slices.IndexFunc(items, fits); at >= 0 {
		return items[at]
	}
	return nil
}
