package release_test

import (
	"go/constant"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// texts are the values that a string may have, with %d or %s for what only a run knows.
func (s *scope) texts(v ssa.Value, within ...ssa.Value) (all []string) {
	if slices.Contains(within, v) {
		return nil
	}
	within = append(within, v)
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value != nil && v.Value.Kind() == constant.String {
			return []string{constant.StringVal(v.Value)}
		}
	case *ssa.BinOp:
		lefts, rights := s.texts(v.X, within...), s.texts(v.Y, within...)
		if field(v.X) != nil { // a prefix, which may be left unset
			lefts = append(slices.DeleteFunc(lefts, func(left string) bool { return left == "%s" }), "")
		}
		return joined(lefts, rights)
	case *ssa.Call:
		if fn := v.Call.StaticCallee(); fn != nil && fn.String() == "fmt.Sprintf" {
			return s.formatted(v, within)
		}
	case *ssa.Parameter:
		for _, outer := range slices.Backward(within) { // a helper that was entered by one call has that call's arguments
			if call, ok := outer.(*ssa.Call); ok && call.Call.StaticCallee() == v.Parent() {
				return s.texts(argument(&call.Call, v), within...)
			}
		}
	}
	for _, source := range s.sources(v) {
		all = append(all, s.texts(source, within...)...)
	}
	if len(all) == 0 {
		return []string{"%s"}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// formatted fills in a format's %s, and leaves its other verbs.
func (s *scope) formatted(sprintf *ssa.Call, within []ssa.Value) (all []string) {
	var args []ssa.Value
	for _, store := range s.allStores {
		slot, isSlot := store.Addr.(*ssa.IndexAddr)
		if list, ok := sprintf.Call.Args[1].(*ssa.Slice); ok && isSlot && slot.X == list.X {
			args = append(args, store.Val)
		}
	}
	for _, format := range s.texts(sprintf.Call.Args[0], within...) {
		parts := strings.Split(format, "%")
		texts := parts[:1]
		for i, part := range parts[1:] {
			if rest, ok := strings.CutPrefix(part, "s"); ok && i < len(args) {
				texts = joined(joined(texts, s.texts(args[i], within...)), []string{rest})
			} else {
				texts = joined(texts, []string{"%" + part})
			}
		}
		all = append(all, texts...)
	}
	return all
}

func joined(lefts, rights []string) (all []string) {
	for _, left := range lefts {
		for _, right := range rights {
			all = append(all, left+right)
		}
	}
	return all
}

func argument(call *ssa.CallCommon, of *ssa.Parameter) ssa.Value {
	return call.Args[slices.Index(of.Parent().Params, of)]
}

// sources are where a value comes from, one step back.
func (s *scope) sources(v ssa.Value) (from []ssa.Value) {
	switch v := v.(type) {
	case *ssa.Phi:
		return v.Edges
	case *ssa.ChangeType:
		return []ssa.Value{v.X}
	case *ssa.MakeInterface:
		return []ssa.Value{v.X}
	case *ssa.UnOp:
		return []ssa.Value{v.X}
	case *ssa.Parameter:
		for _, call := range s.allCalls {
			if call.StaticCallee() == v.Parent() {
				from = append(from, argument(call, v))
			}
		}
	case *ssa.Alloc, *ssa.Field, *ssa.FieldAddr:
		f := field(v)
		for _, store := range s.allStores {
			if store.Addr == v || f != nil && field(store.Addr) == f {
				from = append(from, store.Val)
			}
		}
	case *ssa.FreeVar:
		for _, use := range *v.Parent().Referrers() {
			if closure, ok := use.(*ssa.MakeClosure); ok {
				from = append(from, closure.Bindings[slices.Index(v.Parent().FreeVars, v)])
			}
		}
	case *ssa.Call:
		return results(v.Common())
	case *ssa.Extract:
		return mapKeys(v)
	}
	return from
}

// results are what a call returns.
func results(call *ssa.CallCommon) (from []ssa.Value) {
	fn := call.StaticCallee()
	if fn == nil {
		return nil
	}
	for _, block := range fn.Blocks {
		if exit, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok {
			from = append(from, exit.Results[0])
		}
	}
	return from
}

// mapKeys are the keys of a map literal, if v is the key of a loop over one.
func mapKeys(v *ssa.Extract) (keys []ssa.Value) {
	next, ok := v.Tuple.(*ssa.Next)
	if !ok || v.Index != 1 {
		return nil
	}
	if literal, ok := next.Iter.(*ssa.Range).X.(*ssa.MakeMap); ok {
		for _, use := range *literal.Referrers() {
			if update, ok := use.(*ssa.MapUpdate); ok {
				keys = append(keys, update.Key)
			}
		}
	}
	return keys
}
