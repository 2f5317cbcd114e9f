about: With HSA_ENABLE_SCRATCH_ASYNC_RECLAIM=0, any GPU works with the lower use-once limit.
reference: https://github.com/AMD-AGI/Primus/blob/fd1eeabb/.github/workflows/docker-release/Dockerfile.primus-v26.5
env: {HSA_ENABLE_SCRATCH_ASYNC_RECLAIM: 0}
steps:
  - {launch: {frame: largest-primary, grid: 2, touch: edges}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
