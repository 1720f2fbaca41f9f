package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/atelier-works/factory/internal/harness"
)

const settings = `{` +
	// Claude Code's orders on commits and pull requests, which are the daemon's
	// to make: a footer, a co-author, a new branch and the use of gh.
	`"includeGitInstructions":false,"attribution":{"commit":"","pr":""},` +
	// The commands that a skill or a subagent would run unasked, also in a run without a shell.
	`"disableAllHooks":true,"disableSkillShellExecution":true,` +
	// Claude Code's own skills.
	`"disableBundledSkills":true,"skillOverrides":{"plugin-authoring":"off"}}`

const noTraffic = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"

func arguments(q harness.Request, canRunCommands bool) []string {
	args := []string{
		"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
		"--include-partial-messages", // a long response is then no silence
		// A repository's own settings could run hooks or redirect the credential.
		"--setting-sources", "", "--strict-mcp-config", "--restricted", "--settings", settings,
		"--json-schema", string(q.Schema),
		"--model", q.Model,
		"--max-turns", strconv.Itoa(q.MaxTurns),
	}
	// The gateway holds the run to its cap. Claude Code does too, unless its own prices may be the wrong ones.
	if len(q.Prices) == 0 {
		args = append(args, "--max-budget-usd", strconv.FormatFloat(q.MaxUSD, 'f', -1, 64))
	}
	if q.Effort != "" {
		args = append(args, "--effort", q.Effort)
	}
	tools, mode := "Read,Grep,Glob", "dontAsk"
	if q.Access != harness.ReadOnly {
		tools, mode = tools+",Edit,Write", "acceptEdits"
		if canRunCommands {
			tools, args = tools+",Bash", append(args, "--allowedTools", "Bash")
		}
	}
	if q.Skills == "" {
		args = append(args, "--disable-slash-commands")
	} else {
		tools += skillTools(q.Skills)
		args = append(args, "--plugin-dir", q.Skills, "--allowedTools", "Skill", "--forward-subagent-text") // for the transcript
	}
	args = append(args, "--tools", tools, "--permission-mode", mode)
	switch {
	case q.Resume:
		args = append(args, "--resume", q.SessionID)
	case q.SessionID != "":
		args = append(args, "--session-id", q.SessionID)
	}
	for _, dir := range readDirs(q) {
		args = append(args, "--add-dir", dir)
	}
	return args
}

// skillTools offers a tool only if it has a use, since its description is paid for in every request.
func skillTools(dir string) (tools string) {
	if _, err := os.Stat(filepath.Join(dir, "skills")); err == nil {
		tools += ",Skill"
	}
	if _, err := os.Stat(filepath.Join(dir, "agents")); err == nil {
		tools += ",Agent"
	}
	return tools
}

// readDirs includes the skills, which refer to files beside them.
func readDirs(q harness.Request) []string {
	if q.Skills == "" {
		return slices.Clip(q.ReadDirs)
	}
	return append(slices.Clip(q.ReadDirs), q.Skills)
}

// env is all that Claude Code's own process gets beyond the sandbox's basics and its pass.
func env(q harness.Request) []string {
	commandTimeout := strconv.FormatInt(q.CommandTimeout().Milliseconds(), 10)
	return []string{
		"CLAUDE_CONFIG_DIR=" + q.ConfigDir,
		"CLAUDE_ENV_FILE=" + filepath.Join(q.ConfigDir, shellEnvFile),
		"CLAUDE_CODE_DISABLE_FILE_MENTIONS=1",    // "@path" in an issue would inline that file
		"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1", // they outlive the result
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		noTraffic,
		"CLAUDE_CODE_MAX_RETRIES=3", // by default a refused key is retried for three minutes
		"BASH_DEFAULT_TIMEOUT_MS=" + commandTimeout,
		"BASH_MAX_TIMEOUT_MS=" + commandTimeout,
	}
}
