package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/work"
)

// place is where commands would run: the host, or an image.
type place struct {
	image, source string
	tools         Tools
}

// basics are taken to be everywhere: the shell's own words, and the utilities of any Unix.
var basics = strings.Fields(`. : [ cd command echo eval exec exit export false printf read set source test trap true type unset wait
	awk basename bash cat chmod cp cut date diff dirname env find git grep head ln ls mkdir mktemp mv pwd rm rmdir sed sh sleep sort
	tail tar tee touch tr uname uniq wc which xargs`)

func (pl place) has(program string) bool {
	_, found := pl.tools[program]
	return found || slices.Contains(basics, program)
}

func (pl place) name() string { return cmp.Or(pl.image, "this host") }

func (pl place) lacking(program string) string { return pl.name() + " has no " + work.Code(program) }

// cannotBuild says why a stack's setup and checks would not work here, or returns "".
func (pl place) cannotBuild(s stack) string {
	for _, program := range s.needs {
		if !pl.has(program) {
			return pl.lacking(program)
		}
	}
	version := string(pl.tools[s.program])
	if s.language == java {
		version = strings.TrimPrefix(version, "1.") // Java 8 calls itself 1.8
	}
	if w, refused := firstUnmet(s.wants, version); refused {
		return fmt.Sprintf("%s has %s %s, and %s asks for %s", pl.name(), s.name, strings.ReplaceAll(version, ".999", ""), w.Source, w.Text)
	}
	return ""
}

// serves is the weight of the stacks that work in a place.
func (p *project) serves(pl place) (weight int) {
	for _, s := range p.stacks {
		if pl.cannotBuild(s) == "" {
			weight += s.weight
		}
	}
	return weight
}

// choosePlace stays on the host unless an image serves more of the repository.
func (p *project) choosePlace(host Host) {
	p.place = place{tools: host.Tools}
	if !slices.ContainsFunc(p.stacks, func(s stack) bool { return p.place.cannotBuild(s) != "" }) {
		return
	}
	// Among equals the first wins.
	best := slices.MaxFunc(append([]place{p.place}, p.images()...), func(a, b place) int { return cmp.Compare(p.serves(a), p.serves(b)) })
	image := Entry{best.image, best.source}
	switch {
	case best.image == "":
	case host.RunsImages:
		gained := slices.IndexFunc(p.stacks, func(s stack) bool { return p.place.cannotBuild(s) != "" && best.cannotBuild(s) == "" })
		p.Image, p.HostLacks, p.place = image, p.place.cannotBuild(p.stacks[gained]), best
	default:
		p.leaveOut(image, "only the bubblewrap sandbox runs images")
	}
}

// images are the repository's own, and then the makers' for each stack.
func (p *project) images() (all []place) {
	container := p.readDevContainer()
	for _, own := range append([]Entry{p.imageOf(container)}, p.ciImages()...) {
		if _, err := config.ParseImage(own.Text); err == nil {
			all = append(all, p.ownImage(own))
		}
	}
	for _, s := range p.stacks {
		tag := p.tagFor(s, container)
		image := place{image: strings.Replace(s.image, "*", tag.Text, 1), source: tag.Source, tools: Tools{}}
		for _, program := range slices.Concat(s.needs, s.imageHas, []string{"curl"}) {
			image.tools[program] = ""
		}
		image.tools[s.program] = work.Version(newestOf(tag.Text))
		all = append(all, image)
	}
	return all
}

// ownImage takes an image in which the project is developed or tested to have what the project needs.
// If it is named after a language, it has only that language's own tools.
func (p *project) ownImage(own Entry) place {
	isNamed := func(word string) bool { return slices.Contains(nonLetters.Split(own.Text, -1), word) }
	served, extras := p.stacks, []string(nil)
	if at := slices.IndexFunc(p.stacks, func(s stack) bool { return slices.ContainsFunc(s.aliases, isNamed) }); at >= 0 {
		served, extras = p.stacks[at:at+1], []string{"uv", "mvn", "gradle"}
	}
	image := place{image: own.Text, source: own.Source, tools: Tools{}}
	for _, s := range served {
		for _, program := range s.needs {
			if !slices.Contains(extras, program) || isNamed(program) {
				image.tools[program] = ""
			}
		}
	}
	return image
}
