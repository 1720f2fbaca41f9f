# Shared by the scripts. Each need_* function installs what is missing, saying so first.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
stamps=github.com/atelier-works/factory/internal/cli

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
    return 1
  fi
}

# try_package APT DNF BREW installs one thing, by its names for each package manager.
# If it cannot, it says what to ask for and fails.
# shellcheck disable=SC2086
try_package() {
  local command
  if have apt-get; then
    command="apt-get install $1"
    if may_install "$1"; then
      [ -n "${apt_updated:-}" ] || as_root apt-get update -qq >&2 || true # one broken source is no reason to stop
      apt_updated=1
      as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >&2 && return
    fi
  elif have dnf; then
    command="dnf install $2"
    may_install "$2" && as_root dnf install -y $2 >&2 && return
  elif have brew && [ -n "$3" ]; then
    command="brew install $3"
    say "Installing $3."
    brew install $3 >&2 && return
  fi
  say "This machine lacks $1. Install it, or have an administrator do so${command:+: $command}"
  return 1
}

may_install() { { [ "$(id -u)" = 0 ] || have sudo; } && say "Installing $1."; }

install_package() { try_package "$@" || exit 1; }

# go_is_recent holds from Go 1.21 on, which fetches the version that go.mod names.
go_is_recent() { [[ $(cd / && go version 2>/dev/null) =~ go1\.([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 21 ]; }

need_go() {
  local dir wanted
  wanted=$(sed -n 's/^go //p' "$root/go.mod")
  for dir in /usr/local/go/bin "$root/tools/.go/bin"; do
    go_is_recent || [ ! -x "$dir/go" ] || PATH=$dir:$PATH
  done
  go_is_recent || fetch_go "$wanted"
  # Some distributions turn the fetching off.
  (cd "$root" && go list -m >/dev/null 2>&1) || export GOTOOLCHAIN=auto GOSUMDB=${GOSUMDB:-sum.golang.org}
  (cd "$root" && go list -m >/dev/null) || die "factory needs Go $wanted. Get it from https://go.dev/dl."
}

# fetch_go VERSION unpacks Go into tools/.go, from where Go itself fetches its toolchains.
# That needs no root, and distributions often package a Go that is too old.
fetch_go() {
  local arch name work
  case $(uname -m) in
  x86_64) arch=amd64 ;;
  aarch64 | arm64) arch=arm64 ;;
  *) die "factory needs Go $1. Get it from https://go.dev/dl." ;;
  esac
  have curl || install_package "curl ca-certificates" curl curl
  have unzip || have python3 || install_package unzip unzip unzip
  say "Downloading Go $1 into tools/.go."
  name=v0.0.1-go$1.$(uname | tr '[:upper:]' '[:lower:]')-$arch
  work=$root/tools/.go.download
  rm -rf "$work" "$root/tools/.go"
  mkdir "$work"
  curl -fsSL -o "$work/go.zip" "https://proxy.golang.org/golang.org/toolchain/@v/$name.zip" ||
    die "The download broke off. Run this again, or get Go $1 from https://go.dev/dl."
  if have unzip; then unzip -q "$work/go.zip" -d "$work"; else python3 -m zipfile -e "$work/go.zip" "$work"; fi
  chmod -R +x "$work/golang.org/toolchain@$name"/{bin,pkg/tool}
  mv "$work/golang.org/toolchain@$name" "$root/tools/.go"
  rm -rf "$work"
  PATH=$root/tools/.go/bin:$PATH
}

need_git() { have git || install_package git git git; }

need_postgres() {
  local dir
  have initdb && return
  for dir in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin; do
    [ -x "$dir/initdb" ] && return
  done
  # Debian would also start a server on port 5432, of which factory has no use.
  local settings=/etc/postgresql-common/createcluster.d/factory.conf status=0
  if have apt-get && as_root mkdir -p "$(dirname "$settings")"; then
    echo "create_main_cluster = false" | as_root tee "$settings" >/dev/null
  fi
  try_package postgresql postgresql-server postgresql@17 || status=1
  [ ! -e "$settings" ] || as_root rm "$settings"
  [ $status = 0 ] || exit 1
}

# want_bubblewrap fails if Linux has to do with a weaker sandbox.
want_bubblewrap() { [ "$(uname)" != Linux ] || have bwrap || try_package bubblewrap bubblewrap ""; }

# need_pinned_npm [codex] installs Claude Code and GitHub's API descriptions into tools/node_modules.
# Codex takes 400 MB, so it comes only when it is named.
need_pinned_npm() {
  local what="Claude Code" dev=--omit=dev
  have npm || install_package "nodejs npm" "nodejs npm" node
  if [ "${1:-}" = codex ]; then
    what="Claude Code, Codex" dev=--include=dev
    [ -e "$root/tools/node_modules/.bin/codex" ] || rm -f "$root/tools/node_modules/.installed"
  fi
  cmp -s "$root/tools/package-lock.json" "$root/tools/node_modules/.installed" && return
  say "Installing $what and GitHub's API descriptions, at their pinned versions, into tools/node_modules."
  (cd "$root/tools" && npm ci $dev --no-audit --no-fund --loglevel=error >&2)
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
  want_bubblewrap || exit 1
  need_pinned_npm codex
  have cc || install_package "gcc libc6-dev" gcc gcc # for the race detector
  have curl || install_package curl curl curl
  have make || install_package make make make
  [ "$(uname)" != Linux ] || have systemd-analyze || install_package systemd systemd ""
  have ssh-keygen || install_package openssh-client openssh-clients openssh
  have pgbouncer || [ -x /usr/sbin/pgbouncer ] || install_package pgbouncer pgbouncer pgbouncer
  have pip3 || install_package "python3-pip python3-venv" python3-pip python
  have javac || install_package default-jdk-headless java-devel openjdk
  have mvn || install_package maven maven maven
  have chromium || have chromium-browser || install_package chromium chromium chromium
}

# build FILE [LINKER FLAGS] builds the binary, stamped with its commit.
build() {
  local commit
  commit=$(git -C "$root" rev-parse HEAD 2>/dev/null || true)
  (cd "$root" && CGO_ENABLED=0 go build -ldflags "-X $stamps.commit=$commit ${2:-}" -o "$1" ./cmd/factory)
}
