package release_test

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/atelier-works/factory/internal/testkit"
)

// scope is some of the product's code. No journey passes every step and raises
// every notice, so their names are read from the source. Functions and types are
// found by their bare names, so that packages are free to move.
type scope struct {
	allCalls  []*ssa.CallCommon
	allStores []*ssa.Store
}

func loadProduct(t *testing.T) *scope {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Dir: testkit.Root()}, "./internal/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("load the product's source: %v", err)
	}
	program, _ := ssautil.Packages(loaded, ssa.InstantiateGenerics)
	program.Build()
	var product scope
	for fn := range ssautil.AllFunctions(program) {
		file := strings.TrimPrefix(program.Fset.Position(fn.Pos()).Filename, testkit.Root())
		if !strings.Contains(file, "/sim/") && !strings.Contains(file, "test/") {
			product.take(fn)
		}
	}
	return &product
}

// take adds a function, and returns those that it mentions.
func (s *scope) take(fn *ssa.Function) (mentioned []*ssa.Function) {
	for _, block := range fn.Blocks {
		for _, instruction := range block.Instrs {
			switch instruction := instruction.(type) {
			case ssa.CallInstruction:
				s.allCalls = append(s.allCalls, instruction.Common())
			case *ssa.Store:
				s.allStores = append(s.allStores, instruction)
			}
			for _, operand := range instruction.Operands(nil) {
				if other, ok := (*operand).(*ssa.Function); ok {
					mentioned = append(mentioned, other)
				}
			}
		}
	}
	return mentioned
}

// reach is the code that a function leads to, other than through an interface.
func reach(root ssa.Value) *scope {
	var s scope
	switch root := root.(type) {
	case *ssa.ChangeType:
		return reach(root.X)
	case *ssa.MakeClosure:
		return reach(root.Fn)
	case *ssa.Function:
		seen := map[*ssa.Function]bool{}
		for queue := []*ssa.Function{root}; len(queue) > 0; queue = queue[1:] {
			if !seen[queue[0]] {
				seen[queue[0]] = true
				queue = append(queue, s.take(queue[0])...)
			}
		}
	}
	return &s
}

func (s *scope) calls(names ...string) (found []*ssa.CallCommon) {
	for _, call := range s.allCalls {
		if fn := call.StaticCallee(); fn != nil && fn.Object() != nil && slices.Contains(names, fn.Object().Name()) {
			found = append(found, call)
		}
	}
	return found
}

// typeArgument is the first of a generic call, and nil for any other.
func typeArgument(call *ssa.CallCommon) types.Type {
	if arguments := call.StaticCallee().TypeArgs(); len(arguments) > 0 {
		return arguments[0]
	}
	return nil
}

// stores are the assignments to a field, in struct literals too.
func (s *scope) stores(typeName, fieldName string) (found []*ssa.Store) {
	for _, store := range s.allStores {
		if f := field(store.Addr); f != nil && f.Name() == fieldName {
			if named, ok := owner(store.Addr).(*types.Named); ok && named.Obj().Name() == typeName {
				found = append(found, store)
			}
		}
	}
	return found
}

// holder is the struct, or the pointer to it, that a field is taken from.
func holder(field ssa.Value) ssa.Value { return *field.(ssa.Instruction).Operands(nil)[0] }

func owner(field ssa.Value) types.Type { return pointee(holder(field).Type()) }

// field is the field that a value reads or points to, or nil.
func field(v ssa.Value) *types.Var {
	switch v := v.(type) {
	case *ssa.Field:
		return owner(v).Underlying().(*types.Struct).Field(v.Field)
	case *ssa.FieldAddr:
		return owner(v).Underlying().(*types.Struct).Field(v.Field)
	case *ssa.UnOp:
		return field(v.X)
	}
	return nil
}
