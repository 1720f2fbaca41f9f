package embedded

// Installed returns the programs that Start would run in dir. It starts and changes nothing.
func Installed(dir string) (Programs, error) {
	major, err := (&cluster{dir: dir}).dataVersion()
	if err != nil {
		return Programs{}, err
	}
	return Find(major)
}

// Supports reports whether factory runs on a major version of PostgreSQL.
func Supports(major int) bool { return major >= oldest }
