#!/usr/bin/env bash
# Runs the Windows build's short tests under Debian's Wine, without a network.
# Usage: test.sh ARGUMENTS OF GO TEST...
set -euo pipefail

here=$(dirname "$(realpath "$0")")
folder=$(realpath -m "${JLCI_TOOLS:-$HOME/.cache/jlci/tools}/wine")

# These tests start go or git, which the prefix does not have.
needs_tools='TestEverythingTypeChecksOnEverySystem|TestArchiveContainsALinkedBinaryAndMatchesItsChecksum'

install_packages() {
  local install=(apt-get install --yes --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32 iproute2)
  if hash wine wineserver x86_64-w64-mingw32-gcc ip 2>/dev/null; then return; fi
  if [ "$EUID" != 0 ]; then
    echo "Wine, mingw or ip is missing. Run: sudo ${install[*]}" >&2
    exit 2
  fi
  apt-get update
  DEBIAN_FRONTEND=noninteractive "${install[@]}"
}

# The stamp is written last, so an interrupted or outdated prefix is made again.
make_prefix() {
  local stamp
  stamp=$(wine --version && cat "$here/prng.c")
  if [ "$(cat "$WINEPREFIX/.installed" 2>/dev/null)" = "$stamp" ]; then return; fi
  echo "Making a Wine prefix in $WINEPREFIX" >&2
  rm -rf "$WINEPREFIX"
  wine wineboot --init
  wine winecfg -v win10
  wineserver --wait
  x86_64-w64-mingw32-gcc -shared -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$here/prng.c"
  echo "$stamp" >"$WINEPREFIX/.installed"
}

# The overlay changes two things in Go's library, each to what it does on some real Windows.
write_overlay() {
  local src
  src=$(go env GOROOT)/src
  # Wine 8 says that it made a symbolic link, and makes none. Fail instead, as for a user without the right.
  sed '/^func CreateSymbolicLink(/a if true { return ERROR_PRIVILEGE_NOT_HELD }' "$src/syscall/zsyscall_windows.go" >"$folder/symlink.go"
  # os.RemoveAll can use a way of deleting that Wine 8 lacks, and does not recognise Wine's refusal.
  # Delete as on FAT32 instead. That is stricter than NTFS: an open file stays until it is closed.
  echo 'package windows' >"$folder/delete.go"
  if grep -qr '^var TestDeleteatFallback' "$src/internal/syscall/windows"; then
    echo 'func init() { TestDeleteatFallback = true }' >>"$folder/delete.go"
  fi
  printf '{"Replace": {"%s": "%s", "%s": "%s"}}\n' "$src/syscall/zsyscall_windows.go" "$folder/symlink.go" \
    "$src/internal/syscall/windows/wine_windows.go" "$folder/delete.go" >"$folder/overlay.json"
}

if [ "${1-}" != --in-namespace ]; then
  install_packages
  go mod download
  mkdir -p "$folder"
  unshare=(unshare --net)
  [ "$EUID" = 0 ] || unshare+=(--map-root-user)
  # One run at a time, because each stops the prefix's wineserver.
  exec flock --close "$folder/lock" "${unshare[@]}" "$0" --in-namespace "$@"
fi
shift

ip link set lo up
# The overrides keep Wine from offering to download Mono and Gecko, and from adding menus to the desktop.
export WINEPREFIX=$folder/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY
trap 'wineserver --kill || true' EXIT
make_prefix
write_overlay
# Started here, Wine's services do not hold the output of the first test open.
wineserver --persistent
wine wineboot >/dev/null 2>&1
echo "Left out: symbolic links, which Wine 8 cannot make, and ${needs_tools//|/ and }, which need go and git" >&2
GOOS=windows GOARCH=amd64 go test -short -vet=off -count=1 -skip "^($needs_tools)$" -overlay "$folder/overlay.json" -exec wine "$@"
