%YAML 1.2
---
base: &base {a: 1, "b c": [x, 'y: z', ~]}
more:
  <<: *base
  text: |
    two
    lines
  escaped: "\t\u00e9 # no remark"  # a remark
  list:
    - - 1
    - {}
