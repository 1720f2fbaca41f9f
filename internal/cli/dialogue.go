package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

var errNoAnswer = errors.New("stopped; nothing was changed")

// dialogue puts questions to a person. With nobody to ask, each gets its default.
type dialogue struct {
	in  *bufio.Reader // nil with nobody to ask
	out io.Writer
}

func (a *app) dialogue(takeDefaults bool) dialogue {
	if takeDefaults || !isTerminal(os.Stdin) {
		return dialogue{}
	}
	return dialogue{in: bufio.NewReader(os.Stdin), out: a.errOut}
}

// ask repeats a question until take accepts the answer. A given answer, from a flag, is not asked for.
func (d dialogue) ask(ctx context.Context, question, given, byDefault string, take func(string) error) error {
	if given != "" || d.in == nil {
		return take(cmp.Or(given, byDefault))
	}
	if byDefault != "" {
		question += " [" + byDefault + "]"
	}
	for {
		fmt.Fprint(d.out, question+" ")
		answer, err := d.line(ctx)
		if err != nil {
			fmt.Fprintln(d.out)
			return err
		}
		if err = take(cmp.Or(answer, byDefault)); err == nil {
			return nil
		}
		fmt.Fprintf(d.out, "  %v\n", err)
	}
}

func (d dialogue) confirm(ctx context.Context, question, byDefault string) (yes bool, err error) {
	err = d.ask(ctx, question, "", byDefault, func(answer string) error {
		answer = strings.ToLower(answer)
		if yes = answer == "y" || answer == "yes"; !yes && answer != "n" && answer != "no" {
			return errors.New("answer yes or no")
		}
		return nil
	})
	return yes, err
}

// line gives way to Ctrl-C, which a read of the terminal does not.
func (d dialogue) line(ctx context.Context) (string, error) {
	read := make(chan string, 1)
	go func() {
		text, _ := d.in.ReadString('\n') // the end of input shows as a missing newline
		read <- text
	}()
	select {
	case text := <-read:
		if strings.HasSuffix(text, "\n") {
			return strings.TrimSpace(text), nil
		}
	case <-ctx.Done():
	}
	return "", errNoAnswer
}
