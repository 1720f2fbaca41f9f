package doctor

import (
	"maps"
	"slices"
)

// unmasked names the variables of the config whose values would show in logs and posts.
func (e *exam) unmasked() (verdicts []Verdict) {
	for _, name := range slices.Sorted(maps.Keys(e.Secrets.Named)) {
		if !e.Masker.Contains(e.Secrets.Named[name].Reveal()) {
			verdicts = append(verdicts, warning(name+" is not masked, since it could be an ordinary word or is part of a name on GitHub",
				"if it is a password, choose a long and random one; a user name can go in `env`"))
		}
	}
	return verdicts
}
