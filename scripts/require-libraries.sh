#!/bin/sh
# require-libraries.sh BINARY [NAME...]: fails unless every library that BINARY links, and each NAME, is installed.
# The driver's own library is exempt: it comes from the host when the container starts.
set -eu
linked=$(ldd "$1")
shift
missing=$(echo "$linked" | awk '/=> not found/ && $1 != "libcuda.so.1" { printf " %s", $1 }')
for name in "$@"; do
  /sbin/ldconfig -p | grep -qF "$name " || missing="$missing $name"
done
if [ -n "$missing" ]; then
  echo "Missing libraries:$missing" >&2
  exit 1
fi
