package inspect

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
)

func TestASecretIsFoundOnceWhereverPassagesMeet(t *testing.T) {
	t.Parallel()
	known, value := new(secret.Masker), rand.Text()
	known.Add(secret.New(value))
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(rand.Text()+rand.Text()+"\n", 20) + "-----END " + "PRIVATE KEY-----\n"
	const before = passageBytes/2 - 100 // so that a passage ends inside the key
	r := newRepo(t)
	base := r.commit("", files{"README": "x\n"})
	sha := r.commit(base, files{
		"across.txt": strings.Repeat("x\n", before) + key + strings.Repeat("x\n", before),
		"binary":     strings.Repeat("\x00", 2*maxRuledBinary-5) + value,
		"late.txt":   strings.Repeat("x\n", 3*before) + value + "\n",
	})
	var places []string
	for _, fault := range r.inspect(base, sha, Policy{Known: known}).Faults {
		places = append(places, fmt.Sprint(fault.Path, ":", fault.Line))
	}
	equal(t, "places", strings.Join(places, " "), fmt.Sprintf("across.txt:%d binary:0 late.txt:%d", before+1, 3*before+1))
}
