# Link kinds. Bandwidths are the standards' data rates each way, with no protocol overhead. An
# interconnect's is one GPU's total. Latencies are for one link, and all are assumed.
version: 1
links:
  # InfiniBand, four lanes, after line coding.
  fdr: {bandwidth: 54.54Gb/s, latency: 0.7us}
  edr: {bandwidth: 100Gb/s, latency: 0.6us}
  hdr100: {bandwidth: 100Gb/s, latency: 0.6us}
  hdr: {bandwidth: 200Gb/s, latency: 0.6us}
  ndr200: {bandwidth: 200Gb/s, latency: 0.6us}
  ndr: {bandwidth: 400Gb/s, latency: 0.6us}

  # Ethernet with a kernel network stack.
  eth10: {bandwidth: 10Gb/s, latency: 15us}
  eth25: {bandwidth: 25Gb/s, latency: 15us}
  eth50: {bandwidth: 50Gb/s, latency: 15us}
  eth100: {bandwidth: 100Gb/s, latency: 15us}

  # PCI Express, sixteen lanes, after 128b/130b coding.
  pcie3: {wiring: pcie, bandwidth: 15.75GB/s, latency: 0.5us}
  pcie4: {wiring: pcie, bandwidth: 31.5GB/s, latency: 0.5us}
  pcie5: {wiring: pcie, bandwidth: 63GB/s, latency: 0.5us}

  # NVLink at 25 GB/s a link: 6 links on a V100, 12 on an A100 and 18 on an H100.
  nvlink-v100: {wiring: mesh, bandwidth: 150GB/s, latency: 1us, pcie: pcie3}
  nvlink-a100: {wiring: mesh, bandwidth: 300GB/s, latency: 1us, pcie: pcie4}
  nvlink-h100: {wiring: mesh, bandwidth: 450GB/s, latency: 1us, pcie: pcie5}
  nvswitch-v100: {wiring: switch, bandwidth: 150GB/s, latency: 0.5us, pcie: pcie3}
  nvswitch-a100: {wiring: switch, bandwidth: 300GB/s, latency: 0.5us, pcie: pcie4}
  nvswitch-h100: {wiring: switch, bandwidth: 450GB/s, latency: 0.5us, pcie: pcie5}
