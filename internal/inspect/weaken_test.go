package inspect

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/gitwt"
)

func TestWeakenings(t *testing.T) {
	t.Parallel()
	edit := func(path string, lines ...string) gitwt.FileDiff {
		hunk := gitwt.Hunk{OldStart: 1, NewStart: 1, Body: lines}
		return gitwt.FileDiff{Path: path, OldPath: path, Status: gitwt.Modified, Hunks: []gitwt.Hunk{hunk}}
	}
	for want, diffs := range map[string][][]gitwt.FileDiff{
		"deleted_test": {
			{{Path: "a_test.go", OldPath: "a_test.go", Status: gitwt.Deleted}},
			{{Path: "login.cy.ts", OldPath: "login.cy.ts", Status: gitwt.Deleted}},
			{{Path: "a-test.js", OldPath: "a-test.js", Status: gitwt.Deleted}},
			{{Path: "Old.java", OldPath: "PaymentIT.java", Status: gitwt.Renamed}},
			{{Path: "testdata/a.go", OldPath: "a_test.go", Status: gitwt.Renamed}},
			{{Path: "a.js.off", OldPath: "a.test.js", Status: gitwt.Renamed}},
			{edit("a_test.go", "-func TestA(t *testing.T) {", "+// func TestA(t *testing.T) {")},
			{edit("test_a.py", "-    def test_a(self):")},
			{edit("a.spec.ts", "-  it('adds', () => {")},
			{edit("lib.rs", "-    #[tokio::test]")},
			{edit("ATest.java", "-  @Test")},
		},
		"skipped_test": {
			{edit("a_test.go", `+	t.Skip("flaky")`)},
			{edit("test_a.py", "+@pytest.mark.xfail")},
			{edit("a.test.js", "+describe.only('a', () => {")},
			{edit("lib.rs", "+#[ignore]")},
			{edit("ATest.java", "+@Disabled")},
		},
		"silenced_linter": {
			{edit("a.go", "-f()", "+f() //"+"nolint")},
			{edit("a.py", "+x = y  # type: ignore")},
			{edit("a.ts", "+// eslint-disable-next-line")},
			{edit(".golangci.yml", "-    - errcheck")},
		},
		"": {
			{edit("a_test.go", "-func TestA(t *testing.T) {"), edit("b_test.go", "+func TestA(tt *testing.T) {")},
			{edit("a.py", "-x  # noqa", "+    x  # noqa")},
			{edit("a.go", "+reader.Skip(3)", "+fit(model)")},
			{edit("README.md", "+Use @ts-ignore sparingly.")},
			{{Path: "latest.go", OldPath: "latest.go", Status: gitwt.Deleted}},
		},
	} {
		for _, diff := range diffs {
			var got string
			for _, finding := range Weakenings(diff) {
				got += kindOf(finding)
			}
			equal(t, fmt.Sprint(diff), got, want)
		}
	}
}
