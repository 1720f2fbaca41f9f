package post

import (
	"fmt"

	"github.com/atelier-works/factory/internal/github"
)

// AllCommands stands for every command of a remark in CommandKey.
const AllCommands = 0

// CommandKey names a remark's nth command, counting from 1.
func CommandKey(place github.RemarkPlace, remarkID int64, n int) string {
	return fmt.Sprintf("%s-%d-%d", place, remarkID, n)
}

// Addressee returns the login that an author can mention to give a command. It is empty for
// factory itself and for a bot, since a bot mentions whoever it answers.
func Addressee(self, author github.User) string {
	if author.Bot || author.ID == self.ID {
		return ""
	}
	return self.Login
}
