package prompt

// Restarted is the prompt for a conversation that was cut short in a tree that has since been thrown away.
func Restarted(task string) string {
	return "Your work on this task was interrupted. The working directory is a fresh one, without any file that you made or changed. " +
		"Go on from what you had learned. Here is the task again.\n\n" + task
}
