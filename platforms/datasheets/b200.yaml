# Published peaks, but for those that are marked.
version: 2
source: glennklockwood.com/garden/processors/B200, and as noted
device: NVIDIA B200, as in an HGX B200
fp32_tflops: 80
tensor_tflops: 2250  # dense fp16
tf32_tflops: 1125  # assumed: half of fp16
fp8_tflops: 4500  # assumed: twice fp16
bandwidth: 8000GB/s
memory: 180GiB  # github.com/ai-dynamo/aiconfigurator, systems/b200_sxm.yaml
multiprocessors: 148  # assumed
