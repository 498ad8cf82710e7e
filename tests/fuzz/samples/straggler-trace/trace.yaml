version: 1
slowdown: [[1, 1], [1, 2], [1, 1]]
