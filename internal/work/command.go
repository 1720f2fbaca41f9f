package work

import "time"

// CommandLife is how long after it was written a command in a comment is still obeyed. That it was has to be remembered for longer.
const CommandLife = 7 * 24 * time.Hour
