package prompt

// Resumed is the prompt for a conversation that was cut short. It repeats the
// task, which may have gained a note, and may not have been saved.
func Resumed(task string) string {
	return "Your work on this task was interrupted. The files are as you left them, and any command that was running has ended. " +
		"Your last writes may have been cut short, say by a full disk, so check them. " +
		"Go on from where you were, without repeating what is done. Here is the task again.\n\n" + task
}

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

// AfterLimit leads the prompt that follows a run which was stopped at a limit. ending is factory's own account of that.
func AfterLimit(ending, task string) string {
	return "Your last run on this task met a limit. " + ending + " The limit covers you and all of your commands together, and it still holds. " +
		"Do not run the same command again as it was: use smaller inputs or less parallelism, or mend what runs away.\n\n" + task
}

// Reopened goes before the messages that came after a conversation's answer.
func Reopened(freshDirectory bool) string {
	const text = "Your answer was not used yet, because a message came as you gave it."
	if freshDirectory {
		return text + " The working directory is a fresh one, without any file that you made or changed."
	}
	return text
}
