# Shared by the scripts. Each need_* function installs what is missing, saying so first.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() { printf '%s\n' "$*" >&2; }
die() {
  say "$*"
  exit 1
}
have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif have sudo; then
    sudo "$@"
  else
    die "That needs root. Have an administrator run: $*"
  fi
}

# install_package APT DNF BREW installs one thing, by its names for each package manager.
# shellcheck disable=SC2086
install_package() {
  if have apt-get; then
    say "Installing $1 with apt-get."
    [ -n "${apt_updated:-}" ] || as_root apt-get update -qq >&2
    apt_updated=1
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >&2
  elif have dnf; then
    say "Installing $2 with dnf."
    as_root dnf install -y $2 >&2
  elif have brew && [ -n "$3" ]; then
    say "Installing $3 with Homebrew."
    brew install $3 >&2
  else
    die "Install $1, then run this again."
  fi
}

need_go() {
  have go || [ ! -x /usr/local/go/bin/go ] || PATH=$PATH:/usr/local/go/bin
  have go || install_package golang-go golang go
  # Since 1.21, Go fetches the version that go.mod names.
  (cd "$root" && go list -m >/dev/null) || die "factory needs the Go version in go.mod. Get it from https://go.dev/dl."
}

need_git() { have git || install_package git git git; }

need_postgres() {
  local dir
  have initdb && return
  for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin; do
    [ -x "$dir/initdb" ] && return
  done
  install_package postgresql postgresql-server postgresql@17
}

need_bubblewrap() { [ "$(uname)" != Linux ] || have bwrap || install_package bubblewrap bubblewrap ""; }

# need_pinned_npm installs Claude Code and GitHub's API descriptions into tools/node_modules.
need_pinned_npm() {
  have npm || install_package "nodejs npm" "nodejs npm" node
  cmp -s "$root/tools/package-lock.json" "$root/tools/node_modules/.installed" && return
  say "Installing Claude Code and GitHub's API descriptions, at their pinned versions, into tools/node_modules."
  (cd "$root/tools" && npm ci --no-audit --no-fund --loglevel=error >&2)
  cp "$root/tools/package-lock.json" "$root/tools/node_modules/.installed"
}

# need_go_tools builds sqlc and golangci-lint into tools/bin.
need_go_tools() {
  cmp -s "$root/tools/go.sum" "$root/tools/bin/.installed" && return
  say "Building sqlc and golangci-lint, at their pinned versions, into tools/bin. The first time takes a few minutes."
  (cd "$root/tools" && CGO_ENABLED=0 GOBIN="$root/tools/bin" go install tool)
  cp "$root/tools/go.sum" "$root/tools/bin/.installed"
}

need_test_tools() {
  need_go
  need_git
  need_postgres
  need_bubblewrap
  need_pinned_npm
  have cc || install_package "gcc libc6-dev" gcc gcc # for the race detector
  have curl || install_package curl curl curl
  have ssh-keygen || install_package openssh-client openssh-clients openssh
  have pip3 || install_package "python3-pip python3-venv" python3-pip python
  have chromium || have chromium-browser || install_package chromium chromium chromium
}

# build FILE builds the binary, stamped with its commit.
build() {
  local commit
  commit=$(git -C "$root" rev-parse HEAD 2>/dev/null || true)
  (cd "$root" && CGO_ENABLED=0 go build -ldflags "-X github.com/atelier-works/factory/internal/cli.commit=$commit" -o "$1" ./cmd/factory)
}
