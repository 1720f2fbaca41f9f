package suggest

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// command is one program with its arguments.
type command struct {
	line          string
	words         []string // unquoted, and never empty. What only a shell could tell is unknown
	setsVariables bool
}

const unknown = "$"

func (c command) program() string { return c.words[0] }

// commandsIn returns the commands of a script. It is plain if each of them works the same when it runs alone.
func commandsIn(script string) (all []command, plain bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.Assign, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Stmt:
			plain = plain && !node.Background && !node.Negated
		case *syntax.BinaryCmd:
			plain = plain && node.Op == syntax.AndStmt
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				all = append(all, commandOf(node))
			}
			plain = plain && len(node.Args) > 0 && !changesTheShell(node.Args[0].Lit())
		case *syntax.CmdSubst: // in a Makefile it is one of make's own functions
			plain = false
			return false
		default:
			plain = false
		}
		return true
	})
	return all, plain
}

func changesTheShell(program string) bool {
	return program == "cd" || program == "pushd" || program == "source" || program == "."
}

func commandOf(call *syntax.CallExpr) command {
	var line strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&line, call) // a builder takes everything
	c := command{line: line.String(), setsVariables: len(call.Assigns) > 0}
	for _, word := range call.Args {
		c.words = append(c.words, literal(word.Parts))
	}
	return c
}

func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()
}
