about: A cooperative launch whose scratch does not fit is refused rather than given fewer waves.
reference: https://github.com/ROCm/ROCR-Runtime/commit/8a6954c6
limits: {use-once: 1MiB}
steps:
  - {launch: {frame: 0, cooperative: true}, expect: none}
  # Room for three quarters of it.
  - fill-memory: {leave: slots*393216}
  - launch: {frame: 32KiB, grid: cus*2, block: 256, touch: edges, cooperative: true}
    expect: refused
