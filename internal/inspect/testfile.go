package inspect

import (
	"path"
	"slices"
	"strings"
)

// These globs heed case, which is all that tells FooTest.java from Latest.java.
var (
	testDirectories = []string{
		"{test,tests,Test,e2e,cypress,testsuite,unittests}", "{testdata,test_data,test-data,TestData}",
		"__{tests,test,snapshots,mocks,fixtures}__", "{unit,integration,functional,acceptance,e2e}{_,-}{test,tests}",
		"*Tests", "*.{Test,UnitTest,Specs}", // Swift and .NET
	}
	testNames = []string{
		"*.{test,spec,test-d,e2e-spec}.*", "*.cy.{js,jsx,ts,tsx}", "test.{js,mjs,cjs,jsx,ts,mts,cts,tsx}", "*.snap",
		"*_test.{go,py,rs,rb,js,ts,tsx,exs,dart,c,cc,cpp,cxx,h,sh}", "*_{tests,unittest}.{py,rs,c,cc,cpp}", "*_spec.{rb,lua}",
		"test_*.{py,rb,c,cc,cpp,sh}", "{test,tests}.{py,rs,c,cc,cpp,sh}", "conftest.py", "spec_helper.rb",
		"*.{bats,phpt}", "*.Tests.ps1",
	}
	testClasses = []string{
		"*{Test,Tests,TestCase}.{java,kt,scala,groovy,cs,fs,vb,php,swift,m}", "Test[A-Z]*.{java,kt}", "*[a-z0-9]IT.{java,kt}",
	}
	testPaths = []string{
		"**/src/{*Test,testFixtures}/**", // Gradle's source sets
		// A directory of this name may as well hold a specification.
		"**/spec/**/*.{rb,js,mjs,ts,coffee,lua,cr,php}", "**/spec/{fixtures,support,factories,cassettes,dummy}/**",
		"**/{t,xt}/**/*.t", "t/{lib,data}/**", // Perl
		"**/features/{step_definitions,steps,support}/*.{rb,py}", "**/features/**/*.feature",
	}
)

// IsTest reports whether a file belongs to the tests: their code, fixtures,
// snapshots and helpers. extra holds the repository's own globs, as Matches reads them.
func IsTest(file string, extra []string) bool {
	dir, name := path.Split(file)
	if Matches(extra, file) {
		return true
	}
	// Maven and Gradle ship all that is here, be it ABTest.java or a package called test.
	if above, _, shipped := strings.Cut("/"+dir, "/src/main/"); shipped {
		return inTestDirectory(above) || matchesAny(testNames, name)
	}
	return inTestDirectory(dir) || matchesAny(testNames, name) || matchesAny(testClasses, name) || matchesAny(testPaths, file)
}

func inTestDirectory(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool { return matchesAny(testDirectories, name) })
}
