package prompt

import "time"

// Steer is a maintainer's message to an agent. It is typed if it was written in factory, and not on GitHub.
func Steer(author, text string, at time.Time, typed bool) Saying {
	return Saying{Author: Text(author), Body: Text(text), Role: Maintainer, Act: Steered, At: at, Typed: typed}
}

// Steering is the input for messages that the task's brief does not hold.
type Steering struct{ Said []Saying }

// Render writes the prompt.
func (in Steering) Render() (string, error) { return render("steering.md", in) }
