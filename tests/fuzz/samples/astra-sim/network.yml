topology: [ FullyConnected, Ring, Switch ]
npus_count: [ 3, 4, 2 ]
bandwidth: [ 200.0, 100.0, 50.0 ]  # GB/s
latency: [ 50.0, 500.0, 2000.0 ]  # ns
