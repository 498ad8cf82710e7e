version: 1
source: >-
  Four nodes of four A100s, each GPU with a 200 Gb/s port on one switch. One port runs at a quarter
  of its rate. Bandwidths are the published rates, and latencies are assumed.
gpus:
  - {name: n0g0, type: a100, node: n0, forwards: false}
  - {name: n0g1, type: a100, node: n0, forwards: false}
  - {name: n0g2, type: a100, node: n0, forwards: false}
  - {name: n0g3, type: a100, node: n0, forwards: false}
  - {name: n1g0, type: a100, node: n1, forwards: false}
  - {name: n1g1, type: a100, node: n1, forwards: false}
  - {name: n1g2, type: a100, node: n1, forwards: false}
  - {name: n1g3, type: a100, node: n1, forwards: false}
  - {name: n2g0, type: a100, node: n2, forwards: false}
  - {name: n2g1, type: a100, node: n2, forwards: false}
  - {name: n2g2, type: a100, node: n2, forwards: false}
  - {name: n2g3, type: a100, node: n2, forwards: false}
  - {name: n3g0, type: a100, node: n3, forwards: false}
  - {name: n3g1, type: a100, node: n3, forwards: false}
  - {name: n3g2, type: a100, node: n3, forwards: false}
  - {name: n3g3, type: a100, node: n3, forwards: false}
switches:
  - fabric
  - {name: n0nv, kind: nvswitch, node: n0}
  - {name: n1nv, kind: nvswitch, node: n1}
  - {name: n2nv, kind: nvswitch, node: n2}
  - {name: n3nv, kind: nvswitch, node: n3}
links:
  - {between: [n0g0, n0nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n0g1, n0nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n0g2, n0nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n0g3, n0nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n1g0, n1nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n1g1, n1nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n1g2, n1nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n1g3, n1nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n2g0, n2nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n2g1, n2nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n2g2, n2nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n2g3, n2nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n3g0, n3nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n3g1, n3nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n3g2, n3nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n3g3, n3nv], bandwidth: 300GB/s, latency: 0.5us}
  - {between: [n0g0, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n0g1, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n0g2, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n0g3, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n1g0, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n1g1, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n1g2, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n1g3, fabric], bandwidth: 50Gb/s, latency: 1.6us}
  - {between: [n2g0, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n2g1, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n2g2, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n2g3, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n3g0, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n3g1, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n3g2, fabric], bandwidth: 200Gb/s, latency: 1.6us}
  - {between: [n3g3, fabric], bandwidth: 200Gb/s, latency: 1.6us}
