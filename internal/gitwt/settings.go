package gitwt

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
)

type setting struct{ key, value string }

// environment is all that git learns of the daemon's surroundings.
func environment() []string {
	env := []string{
		"LC_ALL=C", "HOME=" + os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1",
		"GIT_DEFAULT_REF_FORMAT=files",
	}
	for _, name := range []string{
		"PATH", "TMPDIR", "GIT_EXEC_PATH",
		"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// Go honours SSL_CERT_FILE, and git must trust what the API client trusts.
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && os.Getenv("GIT_SSL_CAINFO") == "" {
		env = append(env, "GIT_SSL_CAINFO="+file)
	}
	return env
}

// settings returns git's configuration as environment variables, the one
// channel that is neither an argument nor a file.
func (s *Store) settings(c command) []string {
	all := []setting{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"},
		{"core.attributesFile", os.DevNull}, {"core.excludesFile", cmp.Or(c.excludes, os.DevNull)},
		{"core.safecrlf", "false"}, // its warning for each file would crowd out an error
		{"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"submodule.recurse", "false"}, {"protocol.allow", "never"},
		// A pack arrives whole or not at all, so a commit that is present is complete.
		{"transfer.unpackLimit", "1"},
	}
	if c.remote != nil {
		all = append(all,
			setting{"protocol.http.allow", "always"}, setting{"protocol.https.allow", "always"},
			setting{"http.lowSpeedLimit", "1"},
			setting{"http.lowSpeedTime", strconv.Itoa(int(s.stall.Seconds()))})
		all = append(all, c.remote.settings()...)
	}
	env := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(len(all))}
	for i, one := range all {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, one.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, one.value))
	}
	return env
}
