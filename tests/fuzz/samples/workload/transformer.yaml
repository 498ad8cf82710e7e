shape: {kind: transformer, layers: 2, hidden: 64, sequence: 128, vocabulary: 1000}
buckets: 100kB
