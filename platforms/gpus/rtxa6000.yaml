# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: NVIDIA's datasheet, as quoted in public benchmarks
device: NVIDIA RTX A6000
like: a40
fp32_tflops: 38.7
tensor_tflops: 154.8  # dense fp16
bandwidth: 768GB/s
memory: 48GiB
