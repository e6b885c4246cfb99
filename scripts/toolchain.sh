#!/bin/sh
# Installs sets of programs from conda-forge into .toolchain, unless they are there: toolchain.sh SET...
set -eu
toolchain=$(cd "$(dirname "$0")/.." && pwd)/.toolchain

packages_of() {
  case $1 in
    base) echo "nodejs=22 pulumi-core terraform-provider-google=7" ;;
    kubernetes) echo "kubernetes-server etcd" ;;
    opentofu) echo "opentofu" ;;
    gcloud) echo "google-cloud-sdk" ;;
    *) echo "There is no set \"$1\". The sets are base, kubernetes, opentofu and gcloud." >&2 && exit 2 ;;
  esac
}

find_installer() {
  for name in micromamba mamba conda; do
    if command -v "$name"; then return; fi
  done
  cat >&2 <<MESSAGE
This command installs Node 22, Pulumi and the Google provider from conda-forge into .toolchain.
That needs micromamba, mamba or conda on PATH. micromamba is a single program:

  brew install micromamba                      # with Homebrew
  "\${SHELL}" <(curl -L micro.mamba.pm/install.sh)   # or its own installer

See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
MESSAGE
  exit 1
}

# The link names the process that is installing. One left by a dead process marks a half-made folder.
install_set() {
  packages=$(packages_of "$1")
  folder=$toolchain/$1
  lock=$folder.installing
  if [ -d "$folder" ] && [ ! -L "$lock" ]; then return; fi
  installer=$(find_installer)
  mkdir -p "$toolchain"
  until ln -s $$ "$lock" 2>/dev/null; do
    if owner=$(readlink "$lock") && ! kill -0 "$owner" 2>/dev/null; then rm -rf "$folder" "$lock"; else sleep 1; fi
  done
  if [ ! -d "$folder" ]; then
    echo "Installing $packages into .toolchain/$1" >&2
    # shellcheck disable=SC2086 # one word per package
    "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge $packages >&2
  fi
  rm "$lock"
}

for set in "$@"; do install_set "$set"; done
