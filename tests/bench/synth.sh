#!/bin/sh
# Synthesises 1 GiB plans on large graphs, and prints each one's time, bound, gap and CPU seconds.
# Usage: tests/bench/synth.sh [PADDOCK]. It needs GNU time.
set -eu
paddock=$(realpath "${1:-build/paddock}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# grid ROWS COLUMNS ROW_LINK COLUMN_LINK NODES. With NODES, a row is a full mesh and a column a ring.
grid() {
    awk -v rows="$1" -v columns="$2" -v along="$3" -v across="$4" -v nodes="$5" 'BEGIN {
        n = rows * columns
        print "gpus:"
        for (i = 0; i < n; i++) print "- g" i
        print "links:"
        for (i = 0; i < n; i++) {
            for (j = i + 1; j % columns != 0 && (nodes || j == i + 1); j++)
                printf "- {between: [g%d, g%d], %s}\n", i, j, along
            if (nodes || i + columns < n)
                printf "- {between: [g%d, g%d], %s}\n", i, (i + columns) % n, across
        }
    }'
}

plain='bandwidth: 50GiB/s, latency: 0.5us'
slow='bandwidth: 12.5GiB/s, latency: 2us'
grid 8 8 "$plain" "$plain" 0 >mesh-8x8.yaml
grid 16 16 "$plain" "$plain" 0 >mesh-16x16.yaml
grid 8 8 'bandwidth: 100GiB/s, latency: 0.5us' "$slow" 0 >uneven-8x8.yaml
grid 4 8 "$plain" "$slow" 1 >nodes-4x8.yaml
grid 32 32 "$plain" "$plain" 0 >mesh-32x32.yaml
cat >rails-128x8.yaml <<END
nodes: [{count: 128, gpus: 8, gpu: a100, interconnect: nvswitch-a100, nics: 8, nic: hdr}]
fabric: {kind: fat-tree, rails: true}
END

for graph in mesh-8x8 mesh-16x16 uneven-8x8 nodes-4x8 mesh-32x32 rails-128x8; do
    env time -f '%U %S' -o usage "$paddock" synth "$graph.yaml" --size 1GiB --out "$graph.json" \
        --json >result
    awk -v graph="$graph" -v cpu="$(awk '{print $1 + $2}' usage)" '
        {value[$1] = $2 + 0}
        END {
            printf "%-12s %8.0f us, bound %8.0f us, gap %5.1f%%, %5.1f CPU s\n", graph,
                1e6 * value["\"time_s\":"], 1e6 * value["\"bound_s\":"], 100 * value["\"gap\":"], cpu
        }' result
done
