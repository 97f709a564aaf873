#!/bin/sh
# Installs the library into a scratch folder, and uses it from there as another project would.
set -eu
build=$1
prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig"
$MAKE --silent install-library PREFIX="$prefix" DESTDIR=

passed() { echo "ok: $1"; }
failed() {
    echo "FAILED: $1" >&2
    exit 1
}
build_and_run() {
    # shellcheck disable=SC2086 # the flags are a list
    cc -O2 examples/cpu.c $2 -o "$prefix/$1"
    LD_LIBRARY_PATH="$prefix/lib" "$prefix/$1" 5 >"$prefix/$1.tcs"
}

cc -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c "$prefix/include/tilecast_server.h"
c++ -std=c++11 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c++ "$prefix/include/tilecast_server.h"
passed "the headers are valid C and C++"

grep -o 'tilecast_[a-z_]*(' lib/tilecast.h | tr -d '(' | sort >"$prefix/declared"
nm -D --defined-only "$prefix/lib/libtilecast.so" | awk '{ print $3 }' | sort |
    diff "$prefix/declared" - || failed "the shared library's names differ from the header's"
nm -g --defined-only "$prefix/lib/libtilecast.a" | awk 'NF == 3 { print $3 }' | sort |
    diff "$prefix/declared" - || failed "the static library's names differ from the header's"
grep -ho 'tilecast_[a-z_]*(' lib/tilecast.h lib/tilecast_server.h | tr -d '(' | sort >"$prefix/declared"
nm -D --defined-only "$prefix/lib/libtilecast-server.so" | awk '$3 !~ /^(__bss_start|_edata|_end)$/ { print $3 }' | sort |
    diff "$prefix/declared" - || failed "the server library's names differ from the headers'"
passed "each library exports its headers' functions and nothing else"

if ldd "$prefix/lib/libtilecast.so" | grep -E 'xcb|X11|microhttpd|libcuda'; then
    failed "the library depends on those"
fi
passed "it needs no X11, HTTP or driver library"

build_and_run shared "$(pkg-config --cflags --libs tilecast)"
"$build/tilecast" decode "$prefix/shared.tcs" -o - >"$prefix/frames.ppm"
[ "$(grep -ac '^1280 720$' "$prefix/frames.ppm")" = 5 ] || failed "the stream lacks its 5 pictures"
# The square's colour, in the first pixel of the last picture's middle row.
square=$(tail -c $((1280 * 360 * 3)) "$prefix/frames.ppm" | od -An -N3 -tx1)
[ "$square" = " ff 80 00" ] || failed "the square is$square"
passed "the CPU example runs against the installed shared library"

build_and_run with-server "$(pkg-config --cflags --libs tilecast-server)"
cmp "$prefix/shared.tcs" "$prefix/with-server.tcs"
passed "the server library can stand in for it"

rm "$prefix"/lib/libtilecast.so*
build_and_run static "$(pkg-config --static --cflags --libs tilecast)"
cmp "$prefix/shared.tcs" "$prefix/static.tcs"
passed "the static library gives the same stream"
