#!/bin/sh
# Runs every file in tests/.
failed=0

# expect OUTPUT COMMAND...
expect() {
	want=$1
	shift
	got=$("$@" 2>&1)
	if [ "$got" = "$want" ]; then
		echo "ok    $*"
	else
		echo "FAIL  $*: got '$got', want '$want'"
		failed=1
	fi
}

for file in tests/*.sh; do
	. "./$file"
done
exit $failed
