#!/bin/sh
# Prints a greeting.
set -eu

while [ $# -gt 0 ]; do
	case $1 in
	-*) echo "greet.sh: unknown option $1" >&2; exit 2 ;;
	*) break ;;
	esac
	shift
done

name=${1:-world}

# The greeting is built first and printed last.
greeting="Hello, $name!"

# printf, because echo would act on a backslash in a name.
printf '%s\n' "$greeting"
