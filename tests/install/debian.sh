#!/bin/sh
# Proves the last commit in a fresh Debian without CUDA: ./dev demo and ./dev test as a user with
# sudo, the tarball and a clone; then the .deb, in a second system that never held the source.
# It needs root, debootstrap and a mirror, and builds Paddock four times.
#
# Usage: tests/install/debian.sh [SUITE [MIRROR]]
set -eu
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/common.sh"

# Runs a shell command in a system. Its mounts are private, and end with it.
inside() {
    # shellcheck disable=SC2016 # expanded by the inner shell
    unshare --mount sh -ec 'mount -t proc proc "$0/proc"; mount --rbind /dev "$0/dev"
        exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive \
            chroot "$0" sh -ec "$1"' "$scratch/$1" "$2"
}

as_user() {
    echo "== $1"
    inside builder "su - user -c 'set -e; cd paddock; $1'"
}

install='apt-get install -y -qq --no-install-recommends'
debootstrap --variant=minbase "${1:-bookworm}" "$scratch/builder" \
    "${2:-http://deb.debian.org/debian}" >/dev/null
echo force-unsafe-io >"$scratch/builder/etc/dpkg/dpkg.cfg.d/scratch"
cp -a "$scratch/builder" "$scratch/target"

git -C "$source" bundle create --quiet "$scratch/builder/paddock.bundle" HEAD
# The cache starts empty, and only shortens the builds after the first.
inside builder "$install git sudo ccache >/dev/null
    printf 'base_dir = /\\nhash_dir = false\\n' >/etc/ccache.conf
    useradd --create-home user
    echo 'user ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/user
    su - user -c 'git -c advice.detachedHead=false clone --quiet /paddock.bundle paddock'"
as_user './dev demo'
as_user './dev test'
inside builder "$install xz-utils >/dev/null"
as_user tests/install/tarball.sh
as_user tests/install/clone.sh
as_user './dev package'

echo "== the .deb"
cp "$scratch"/builder/home/user/paddock/out/package/paddock_*.deb "$scratch/target/paddock.deb"
cp "$here/use.sh" "$scratch/target"
# First with its own dependencies alone; the compiler is for the examples.
inside target "$install /paddock.deb >/dev/null
    useradd --create-home user
    su - user -c 'paddock run demo --out bare && paddock plot bare'
    $install gcc libc6-dev pkg-config dataset-fashion-mnist >/dev/null
    su - user -c 'sh /use.sh /usr'
    apt-get purge -y -qq paddock >/dev/null
    ! find /usr -name paddock | grep ."
echo "All passed."
