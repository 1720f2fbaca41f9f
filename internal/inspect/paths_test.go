package inspect

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// sorts checks a predicate against two lists of paths, each separated by white space.
func sorts(t *testing.T, is func(path string) bool, yes, no string) {
	t.Helper()
	for want, paths := range map[bool]string{true: yes, false: no} {
		for path := range strings.FieldsSeq(paths) {
			equal(t, path, is(path), want)
		}
	}
}

func TestMatches(t *testing.T) {
	t.Parallel()
	globs := []string{"a[", "*.tf", "/Deploy/", "vendor/", "./docs/*.md", "api/**/gen"}
	sorts(t, func(path string) bool { return Matches(globs, path) },
		"main.tf a/b/MAIN.TF deploy DEPLOY/a/b x/vendor/y docs/a.md api/gen/a api/v1/x/gen/a",
		"a[ main.tfvars x/deploy/a deployment vendors/a x/docs/a.md docs/d/a.md .github")
	equal(t, "without globs", Matches(nil, "a"), false)
	equal(t, "an empty glob", Matches([]string{""}, "a/b"), false)
}

func TestIsTest(t *testing.T) {
	t.Parallel()
	sorts(t, func(path string) bool { return IsTest(path, []string{"/QA/", "*.golden"}) }, `
		a_test.go pkg/testdata/in/a.txt e2e/rig/rig.go qa/run.go out/a.golden
		a.test.ts src/a.spec.jsx index.test-d.ts test.js a/__tests__/b.js __snapshots__/a.js.snap __mocks__/fs.js a/__fixtures__/b.json
		test_a.py a/b_test.py app/tests.py conftest.py tests/data/a.csv
		tests/cli.rs src/parser/tests.rs src/snapshots/a.snap
		m/src/test/resources/a.xml FooTest.java a/FooTests.kt FooIT.java app/src/androidTest/a/Rule.kt
		src/test/resources/project/src/main/A.java src/main/js/a.test.js
		spec/models/a_spec.rb spec/rails_helper.rb spec/fixtures/a.yml test/test_helper.rb features/a.feature
		src/FooTest.php Foo.Tests/Helper.cs FooTests.cs Tests/AppTests/a.swift
		test_a.c lib/a_unittest.cc t/basic.t t/lib/Helper.pm test.sh a/b.bats`, `
		latest.go test.go contest/a.go testing/a.go protests/a.md testimonials.js latest.js a/qa/b.go test
		attest.py latest_news.py app/fixtures/users.json Latest.java Testament.java AUDIT.java Contests.cs
		src/main/java/ABTest.java m/src/main/java/org/test/Runner.java
		spec/openapi.yaml factory.spec src/features/support/Page.tsx a.t t/a.go latest.sh README.md`)
}

func TestIsManifest(t *testing.T) {
	t.Parallel()
	sorts(t, IsManifest, `
		package.json web/package-lock.json .npmrc pnpm-workspace.yaml .pnpmfile.cjs .yarnrc.yml .yarn/releases/yarn.cjs bun.lockb deno.jsonc
		go.mod tools/go.sum go.work requirements.txt requirements-dev.txt dev-requirements.in a/requirements/test.txt constraints.txt
		pyproject.toml uv.toml setup.py setup.cfg Pipfile pylock.toml environment.yml environment-dev.yaml
		crates/a/Cargo.toml .cargo/config .cargo/config.toml rust-toolchain rust-toolchain.toml
		pom.xml .mvn/wrapper/maven-wrapper.properties build.gradle app/build.gradle.kts gradle.properties gradle/libs.versions.toml
		Gemfile a.gemspec composer.json src/App.csproj Directory.Packages.props NuGet.Config mix.exs pubspec.yaml Package.swift
		any.lock patches/a+1.0.patch .gitmodules .tool-versions .nvmrc .python-version mise.toml .mise.toml`, `
		main.go README.md tsconfig.json package.json.md mypackage.json docs/requirements.md requirements/a.py notes.txt
		setup.js lock.go a.lock/b.go fix.patch patches/a.go config.toml environments.yml gemfile/a.rb Makefile .gitignore`)
}

func TestBuiltInGlobsAreValid(t *testing.T) {
	t.Parallel()
	for _, glob := range slices.Concat(testDirectories, testNames, testClasses, testPaths, manifests) {
		equal(t, glob, doublestar.ValidatePattern(glob), true)
	}
}
