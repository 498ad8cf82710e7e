# An estimate: the rates of the type that it is like, scaled by these published peaks.
version: 2
source: github.com/ai-dynamo/aiconfigurator, systems/h20_sxm.yaml, and as noted
device: NVIDIA H20 96GB
like: h100
fp32_tflops: 40  # as public kernel benchmarks list it, with the memory
tensor_tflops: 148  # dense fp16
bandwidth: 4000GB/s
memory: 96GiB
multiprocessors: 78  # assumed
