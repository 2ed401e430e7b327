#!/usr/bin/env bash
# Fetches the programs that the tests of helm/ and deploy/ run, and prints the folder to add to PATH. Needs micromamba
# and apt-get.
set -euo pipefail
packages=(kubernetes-helm=4.2 kubernetes-server=1.34 kubernetes-client=1.34 etcd=3 docker-compose=5)
tools="${XDG_CACHE_HOME:-$HOME/.cache}/proviso/tools-$(sha256sum <"$0" | cut -c1-8)"

if [ ! -e "$tools/done" ]; then
  rm -rf "$tools"
  micromamba create --quiet --yes --prefix "$tools/conda" --channel conda-forge "${packages[@]}" >&2
  # conda-forge's Prometheus has no promtool. Debian's is only unpacked, as installing it would start a server.
  (cd "$tools" && apt-get download -qq prometheus >&2 && dpkg --extract prometheus_*.deb debian && rm prometheus_*.deb)
  mkdir "$tools/bin"
  ln -s "$tools"/conda/bin/{helm,kubectl,kube-apiserver,etcd,docker-compose} "$tools"/debian/usr/bin/prom* "$tools/bin"
  touch "$tools/done"
fi
echo "$tools/bin"
