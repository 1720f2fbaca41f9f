package prompt

// AfterLimit leads the prompt that follows a run which was stopped at a limit. ending is factory's own account of that.
func AfterLimit(ending, task string) string {
	return "Your last run on this task met a limit. " + ending + " The limit covers you and all of your commands together, and it still holds. " +
		"Do not run the same command again as it was: use smaller inputs or less parallelism, or mend what runs away.\n\n" + task
}
