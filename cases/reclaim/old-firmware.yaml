about: Firmware from before async reclaim keeps the lower use-once limit on the same chip.
reference: https://github.com/ROCm/ATOM/pull/913
tier: comprehensive
needs: {several-xccs: true, async-reclaim: false}
sim: {firmware: 14}
steps:
  - {launch: {frame: 1024, grid: cus}, expect: use-once}
