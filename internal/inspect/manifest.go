package inspect

import (
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
)

// manifests are in lower case and match at any depth. Unlike the globs of
// Matches they name files only, so a directory called gemfile means nothing.
var manifests = []string{
	// JavaScript
	"package.{json,json5,yaml}", ".npmrc", "pnpm-workspace.yaml", "{.,}pnpmfile.{js,cjs,mjs}", ".yarnrc", ".yarnrc.yml",
	".yarn/{releases,plugins,patches,cache}/**", "bunfig.toml", "deno.{json,jsonc}", "import_map.json", "lerna.json", "rush.json",
	// Go
	"go.{mod,work}", "vendor/modules.txt",
	// Python and conda
	"*{requirements,constraints}*.{txt,in}", "{requirements,constraints}/**/*.{txt,in}", "pyproject.toml", "setup.{py,cfg}",
	"pipfile", "{uv,poetry,pdm,hatch,pixi}.toml", "pylock{,.*}.toml", "pip.{conf,ini}", "tox.ini",
	"environment{,-*,_*,.*}.{yml,yaml}", "conda.{yml,yaml}", ".condarc",
	// Rust
	"cargo.toml", ".cargo/config{,.toml}", "rust-toolchain{,.toml}",
	// The JVM
	"pom.xml", ".mvn/**", "mvnw", "*.gradle{,.kts}", "gradle{,-wrapper}.properties", "gradle-wrapper.jar", "gradlew", "*.versions.toml",
	"gradle/verification-metadata.xml", "*.sbt", "project/build.properties", "deps.edn", "project.clj",
	// Ruby, PHP and Perl
	"gemfile", "*.{gemfile,gemspec}", "gems.{rb,locked}", ".bundle/config", "composer.json", "cpanfile{,.snapshot}", "{makefile,build}.pl",
	// .NET
	"*.{csproj,fsproj,vbproj,sln,slnx}", "directory.{build,packages}.{props,targets}", "{nuget,packages}.config",
	"global.json", "dotnet-tools.json", "paket.{dependencies,references}",
	// Elixir, Erlang, Dart, Swift, Haskell, C and Bazel
	"mix.exs", "rebar.config", "pubspec{,_overrides}.yaml", "package{,@swift-*}.swift", "podfile", "*.podspec", "cartfile{,.resolved}",
	"*.cabal", "cabal.project{,.freeze}", "stack.yaml", "conanfile.{txt,py}", "vcpkg{,-configuration}.json", "{module,workspace}.bazel",
	// Toolchains, and what any ecosystem has
	".tool-versions", ".{node,bun,python,ruby,go,java,php,swift,perl}-version", ".{nvm,sdkman,fvm}rc", ".bazelversion",
	"{.,}mise.toml", "{.,}mise/config.toml", "{flake,shell}.nix", "devbox.json", "brewfile",
	"*.{lock,lockfile}", "patches/**/*.{patch,diff}", ".gitmodules",
}

// IsManifest reports whether a change to a file can change what a repository's
// setup installs: it lists dependencies, pins them, or configures a package
// manager or toolchain.
func IsManifest(path string) bool {
	if gitwt.IsLockfile(path) {
		return true
	}
	for tail, more := strings.ToLower(path), true; more; _, tail, more = strings.Cut(tail, "/") {
		if matchesAny(manifests, tail) {
			return true
		}
	}
	return false
}
