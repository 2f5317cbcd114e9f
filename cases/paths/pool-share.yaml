about: Once queues retain an eighth of the pool between them, a further one gets use-once scratch.
needs: {async-reclaim: false}
limits: {use-once: pool/16}
# Firmware without async reclaim, which would lift the rule.
sim: {firmware: 20}
steps:
  - {launch: {frame: pool-frame/20, grid: cus, touch: edges, stream: a}, expect: primary}
  - {launch: {frame: pool-frame/20, grid: cus, touch: edges, stream: b}, expect: primary}
  - {launch: {frame: pool-frame/20, grid: cus, touch: edges, stream: c}, expect: use-once}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges, stream: a}, expect: use-once}
  - {launch: {frame: pool-frame/20, grid: cus, touch: edges, stream: c}, expect: primary}
