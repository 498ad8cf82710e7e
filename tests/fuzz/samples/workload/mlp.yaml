shape: {kind: mlp, layers: [4, 8, 2]}
learner: {kind: mlp, data: rows.csv, schedule: cosine, epochs: 2}
