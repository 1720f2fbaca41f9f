checks:
  - sh test.sh
instructions: Keep to POSIX sh, and add a file to tests/ for each new behaviour.
