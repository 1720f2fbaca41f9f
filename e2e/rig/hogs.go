package rig

import "fmt"

// Shell commands that take too much. Each takes a fixed amount at most, and gives up after a minute.

// DiskHog writes so many megabytes to a file in the working directory.
func DiskHog(megabytes int) string {
	return fmt.Sprintf("head -c %dMB /dev/zero > hogged; sleep 60; false", megabytes)
}

// ProcessHog starts so many processes, and tries again for each that the kernel refuses.
func ProcessHog(count int) string {
	return fmt.Sprintf(`perl -e 'alarm 60; for (1..%d) { select undef, undef, undef, 0.01 until defined($pid = fork); `+
		`if (!$pid) { sleep 60; exit } } sleep'`, count)
}
