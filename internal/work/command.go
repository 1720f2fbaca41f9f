package work

import "time"

// CommandLife is how long a command in a comment is still obeyed after it was written.
// The record of an obeyed command has to be kept for longer, or it would be obeyed again.
const CommandLife = 7 * 24 * time.Hour
