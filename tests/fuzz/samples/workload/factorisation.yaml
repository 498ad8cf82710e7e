shape: {kind: factorisation, users: 10, items: 10, rank: 4}
gradient: 3kB
buckets: [1kB, {size: 2kB, ready: 1}]
