#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: add-library.sh NAME SOURCE SYSROOT TRIPLE
# Compiles a library into an archive that a shared library can take in, and adds it to the sysroot.
set -eu

name=$1 source=$2 root=$3 triple=$4
headers=$root/usr/include
objects=$(mktemp -d)
trap 'rm -rf "$objects"' EXIT
cd "$objects"

compile() {
    compiler=$1
    shift
    "$root/compilers/$compiler" -O2 -fPIC -fstack-protector-strong -ffile-prefix-map="$source"=. -c "$@"
}

archive() {
    "$triple-ar" rcsD "$root/usr/lib64/lib$1.a" ./*.o
}

case $name in
compat)
    compile gcc -Wall -Wextra -Werror -fvisibility=hidden "$source"/*.c
    archive compat
    ;;
harfbuzz)
    compile g++ -DHAVE_PTHREAD -fno-exceptions -fno-rtti -fno-threadsafe-statics "$source/src/harfbuzz.cc"
    archive harfbuzz
    mkdir "$headers/harfbuzz"
    cp "$source"/src/hb*.h "$headers/harfbuzz"
    ;;
lcms2)
    cp "$source"/include/*.h "$headers"
    compile gcc -fno-strict-aliasing "$source"/src/*.c
    archive lcms2
    ;;
libjpeg-turbo)
    # BUILD goes into the library, and is today's date by default.
    cmake -DBUILD=thaw -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="${triple%%-*}" -DCMAKE_C_COMPILER="$root/compilers/gcc" \
        -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DENABLE_SHARED=OFF -DWITH_SIMD=OFF -DWITH_TURBOJPEG=OFF "$source"
    make jpeg-static
    cp libjpeg.a "$root/usr/lib64"
    cp jconfig.h "$source/jerror.h" "$source/jmorecfg.h" "$source/jpeglib.h" "$headers"
    ;;
libpng1.6)
    cp "$source/scripts/pnglibconf.h.prebuilt" "$headers/pnglibconf.h"
    cp "$source/png.h" "$source/pngconf.h" "$headers"
    compile gcc -DPNG_ARM_NEON_OPT=0 "$source"/png*.c
    rm pngtest.o
    archive png16
    ;;
*)
    echo "add-library.sh: there is no recipe for $name" >&2
    exit 1
    ;;
esac
