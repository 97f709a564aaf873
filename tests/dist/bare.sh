#!/bin/bash
# Usage: tests/dist/bare.sh BUILD
# Tries the tarball, the wheel and the container recipe in roots that have never seen a compiler.
# shellcheck disable=SC2016 # the commands are for the root's own shell
set -euo pipefail

build=$(realpath "$1")
root=$(mktemp -d)
image=$(mktemp -d)
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
trap 'as_root rm -rf --one-file-system "$root" "$image"' EXIT
inside() { as_root env -i PATH=/usr/sbin:/usr/bin HOME=/root chroot "$root" bash -euc "cd /tmp; $1"; }
check() {
    inside "$2" >"$build/dist/log" 2>&1 || { cat "$build/dist/log"; echo "FAILED: $1"; exit 1; }
    echo "ok: $1"
}

wheel=$(echo "$build"/tilecast-*.whl)
tag=$(echo "$wheel" | grep -o 'manylinux_[0-9a-z_]*')
auditwheel show "$wheel" | tr -s ' \n' ' ' | grep -q "consistent with the following platform tag: \"$tag\""
echo "ok: auditwheel agrees with $tag"
[ "$(printf '%s\n' 2.34 "$(scripts/glibc-needed "$build/dist/tilecast")" | sort -V | tail -n 1)" = 2.34 ]
echo "ok: the program needs no glibc later than 2.34"

chmod 755 "$root"
as_root debootstrap --variant=minbase bookworm "$root" >"$build/dist/log"
as_root cp -r /etc/apt/apt.conf.d "$root/etc/apt"
echo force-unsafe-io | as_root tee "$root/etc/dpkg/dpkg.cfg.d/unsafe-io" >/dev/null
as_root cp -a "$root/." "$image"
as_root env IMAGE_ROOT="$image" CONTEXT="$build" "$(command -v node)" --test tests/dist/container.test.js

as_root cp "$build"/tilecast-*-linux-*.tar.gz "$wheel" docs/viewer.png "$root/tmp"
git bundle create --quiet "$build/dist/source.bundle" HEAD
as_root cp "$build/dist/source.bundle" "$root/tmp"

check "the tarball's program runs with glibc alone" '
    tar -xf tilecast-*.tar.gz && cp tilecast-*/bin/tilecast /usr/bin/bare-tilecast
    test -s tilecast-*/licences/libmicrohttpd
    if ldd /usr/bin/bare-tilecast | grep -vE "vdso|ld-linux|lib(c|m|resolv)[.]so"; then exit 1; fi
    bare-tilecast shot --source image:viewer.png -o a.jpg
    bare-tilecast encode --source mjpeg:a.jpg -o a.tcs.zst
    bare-tilecast decode a.tcs.zst -o a.png'
check "it names GnuTLS when that is missing" '
    mkdir hidden && mv /usr/lib/*/libgnutls.so.30* hidden && echo x > pem
    timeout 10 bare-tilecast --source image:a.png --listen 0 --tls-cert pem --tls-key pem 2>said || true
    mv hidden/* /usr/lib/*-linux-gnu/
    grep "needs GnuTLS: libgnutls.so.30" said'

inside 'DEBIAN_FRONTEND=noninteractive apt-get -qq install \
    --no-install-recommends xvfb python3-venv python3-pytest git curl openssl' >"$build/dist/log" 2>&1
check "it serves HTTPS when that is there" '
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert
    timeout 30 bare-tilecast --source image:a.png --listen unix:/tmp/s --tls-cert cert --tls-key key &
    curl -fs --retry 9 --retry-delay 1 --retry-all-errors --unix-socket s --cacert cert https://localhost/healthz
    kill $!'
check "with the wheel, a failing suite leaves its page and its clip" '
    python3 -m venv --system-site-packages venv && . venv/bin/activate
    pip install --no-index tilecast-*.whl
    printf "def test_it(screen):\n    screen.click(5, 6)\n    assert screen.layout().pointer == (0, 0)\n" > test_it.py
    tilecast run -o failure.html --keep failed -- python -m pytest test_it.py >said || test $? = 1
    grep "(5, 6) == (0, 0)" said && test -s failure.html && test -s tilecast-artifacts/test_it*.html
    grep test_it tilecast-artifacts/index.html'
check "with the wheel, an array becomes a PNG, a URL and a recording, with no library but glibc" '
    . venv/bin/activate
    if ldd venv/lib/*/site-packages/tilecast/*.so.0 | grep -vE "vdso|ld-linux|lib(c|m|resolv)[.]so"; then exit 1; fi
    python -c "if True:
        import tilecast
        picture = memoryview(bytes(range(90))).cast(\"B\", (5, 6, 3))
        with tilecast.serve(listen=0, output=\"run.html\") as screen:
            screen.show(picture)
            assert tilecast.Screen(screen.url).snapshot().png == tilecast.encode_png(picture)
            assert tilecast.Screen(screen.url).snapshot(format=\"jpeg\").width == 6
        assert [frame.rgb for frame in tilecast.read(\"run.html\")] == [picture.tobytes()]"'
check "with no compiler, pip installs the client from a git URL, and that names the packages" '
    git clone --quiet source.bundle source && . venv/bin/activate
    for place in "" "#subdirectory=clients/python"; do
        pip uninstall --yes tilecast
        pip install --no-index "git+file:///tmp/source$place"
        python -c "import tilecast; tilecast.Run()" 2>&1 | grep "apt-get install make gcc"
        python -c "import tilecast; tilecast.serve()" 2>&1 | grep "apt-get install make gcc"
    done'
