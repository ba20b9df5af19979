# shellcheck shell=bash
# Progress and the cache, for every script of the lab. Sourcing this turns on bash's strict mode.
set -eo pipefail
# macOS has bash 3, which takes an empty array for an unset one. Only the unit tests run there.
if ((BASH_VERSINFO[0] > 3)); then
  set -u
  shopt -s inherit_errexit
fi

CHECKOUT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
TOOLS=$CHECKOUT/test/lab/tools
CACHE=${BRAMBLE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/bramble}

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# digest PATH...: a cache key for the contents of these files and folders, wherever the checkout is.
digest() {
  find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256sum | cut -c1-12
}

# progress LABEL COMMAND...: passes COMMAND's output to stderr, and speaks up while it is silent.
progress() {
  "${@:2}" 2>&1 | relay "$1" >&2
}

relay() {
  local text status start=$SECONDS
  # To bash 3, a timeout looks like the end of the input.
  ((BASH_VERSINFO[0] > 3)) || exec cat
  while true; do
    status=0
    IFS= read -r -t 25 text || status=$?
    [[ $status != 0 && -z $text ]] || printf '%s\n' "$text"
    if ((status > 128)); then
      say "$1: $((SECONDS - start)) s so far"
    elif ((status != 0)); then
      return 0
    fi
  done
}

# locked NAME COMMAND...: runs COMMAND while no other process holds the lock NAME.
locked() (
  mkdir -p "$CACHE/locks"
  exec 9>"$CACHE/locks/$1"
  flock -n 9 || progress "Waiting for $1, which another process is preparing" flock -w 3600 9
  "${@:2}" 9>&-
)

# cached NAME KEY BUILD_FN [ARG...]: prints the entry's folder. If there is none, `BUILD_FN FOLDER ARG...`
# first fills an empty folder, which is then renamed. Keep the call out of `if` and `||`, where bash
# would carry on past a failure in BUILD_FN.
cached() {
  local entry=$CACHE/$1-$2
  [[ -d $entry ]] || locked "$1" fill_entry "$entry" "$1" "${@:3}"
  printf '%s\n' "$entry"
}

# `locked` runs this in a subshell, at whose end the trap goes off.
fill_entry() {
  local entry=$1
  [[ ! -d $entry ]] || return 0
  rm -rf --one-file-system "$entry.partial"
  mkdir -p "$entry.partial" "$CACHE/logs"
  build_log=$CACHE/logs/$2.log
  trap 'tail -n 30 "$build_log" >&2; say "That is the end of $build_log"' EXIT
  progress "Preparing $2" logged "$build_log" "$3" "$entry.partial" "${@:4}"
  trap - EXIT
  mv "$entry.partial" "$entry"
}

# logged FILE COMMAND...: keeps all of COMMAND's output in FILE, and passes on only what it tells with `say`.
logged() {
  "${@:2}" 2>&1 | tee "$1" | { grep -a --line-buffered '^==> ' || true; }
}

# This machine's architecture, as Go and most releases name it.
architecture() {
  case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64 | arm64) echo arm64 ;;
    *) die "The lab has no tools for $(uname -m). Use an amd64 or arm64 machine." ;;
  esac
}

# quick_go GO_FOLDER VERB MODULE_FOLDER ARG...: compiles unoptimised, which more than halves the wait.
# The standard library is compiled as usual: programs spend much of their time in it, and the k3s stand-in needs it so.
# Calls with the same flags share Go's build cache.
quick_go() {
  CGO_ENABLED=0 GOGC=400 "$1/bin/go" "$2" -C "$3" -buildvcs=false -gcflags='all=-N -l -dwarf=false' -gcflags=std= "${@:4}"
}
