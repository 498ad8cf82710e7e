topology: [ FullyConnected, Ring, Switch ]
npus_count: [ 3, 
bandwidth: [ 200.0, ''''''''''''100.0, 50.0 ]  # GB/s, 5000, 500.0,20 00.0 ]  # ns
