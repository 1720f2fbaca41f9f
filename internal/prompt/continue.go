package prompt

// Restarted is the prompt for a conversation that was cut short in a tree that has since been thrown away.
func Restarted(task string) string {
	return "Your work on this task was interrupted. The working directory is a fresh one, without any file that you made or changed. " +
		"Go on from what you had learned. Here is the task again.\n\n" + task
}

// Repeated is the prompt for a later round in the same conversation, when people may have added to the task.
func Repeated(task string) string {
	return "Your work on this task has come back. Here is the whole task again, as it now stands. " +
		"It may hold new words from people, and it wins over what you were told before.\n\n" + task
}

// FollowUp is the input of a later round, for the conversation that holds the earlier ones.
type FollowUp struct{ Round Round }

// Render writes the prompt.
func (in FollowUp) Render() (string, error) { return render("follow_up.md", in) }

// AfterUnusable follows the prompt of a run whose predecessor gave no usable reply. The reason may quote that reply.
func AfterUnusable(reason, task string) string {
	return task + "\n\nYour last run on this task gave no reply that could be used, for the reason below. Give a whole new one.\n\n" + newFence().wrap(Clean(reason))
}
