# Published peaks, but for those that are marked.
version: 2
source: github.com/ai-dynamo/aiconfigurator, systems/rtx_pro_6000_server.yaml
device: NVIDIA RTX PRO 6000 Blackwell Server Edition
fp32_tflops: 117  # 24,064 cores at 2,430 MHz
tensor_tflops: 467.8  # dense fp16
tf32_tflops: 233.9  # assumed: half of fp16
fp8_tflops: 935.6  # assumed: twice fp16
bandwidth: 1792GB/s
memory: 97887MiB
multiprocessors: 188  # assumed
