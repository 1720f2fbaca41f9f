package markdown

import (
	"slices"
	"strings"
	"unicode"
)

// filler is the words that add nothing to a verb.
var filler = strings.Fields("please pls plz kindly can could would will you just this that it the pr issue work working on here for now again thanks thank thx")

// mentionOf reads the text after a mention, which may be no more than a command's name.
func mentionOf(text string) Command {
	plain := strings.ToLower(text)
	words := strings.FieldsFunc(strings.ReplaceAll(plain, "pull request", "pr"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.Is(unicode.So, r) || strings.ContainsRune(",.!?", r)
	})
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(filler, word) })
	if len(words) != 1 || !slices.Contains(append(Verbs(), Stop), Verb(words[0])) {
		return Command{Mention: true, Text: text}
	}
	command := Command{Mention: true, Verb: Verb(words[0]), Polite: strings.TrimRight(plain, ".!") != words[0]}
	if command.Verb == Fix && command.Polite { // on a line of code, "fix this" is the whole request
		command.Text = text
	}
	return command
}
