# An estimate: the rates of the type that it is like, scaled by these peaks, which are assumed.
version: 2
device: NVIDIA GeForce RTX 2080 Ti
like: rtx6000
fp32_tflops: 13.4
tensor_tflops: 53.8  # dense fp16 with fp32 sums, which GeForce cards run at half rate
bandwidth: 616GB/s
memory: 11GiB
multiprocessors: 68
