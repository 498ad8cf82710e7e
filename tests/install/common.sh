# shellcheck shell=sh
# For the scripts beside it: a scratch folder, which KEEP=1 keeps, and the check of an installation.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck disable=SC2034 # for those scripts
source=$(cd "$here/../.." && pwd)
scratch=$(mktemp -d)
trap 'if [ -n "${KEEP:-}" ]; then echo "Kept $scratch"; else rm -rf "$scratch"; fi' EXIT
trap 'exit 1' INT TERM
chmod 755 "$scratch"

# Runs use.sh on a prefix, in an empty folder and environment, and never as root.
use_installation() {
    work=$(mktemp -d "$scratch/work.XXXXXX")
    cp "$here/use.sh" "$work"
    set -- env -i -C "$work" HOME="$work" PATH=/usr/bin:/bin sh ./use.sh "$1"
    if [ "$(id -u)" = 0 ]; then
        chown -R nobody "$work"
        set -- setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"
    fi
    "$@"
}

# Installs a source tree as docs/install.md says, deletes the tree, and uses the installation.
install_from() {
    meson setup "$1/build" "$1" --prefix="$scratch/prefix" >/dev/null
    meson install -C "$1/build" --quiet >/dev/null
    rm -rf "$1"
    use_installation "$scratch/prefix"
}
