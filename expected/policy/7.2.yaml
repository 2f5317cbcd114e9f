# ROCr of ROCm 7.0 to 7.2, which report the same version. docs/judging.md explains the keys.
format: 1
releases: [7.0, 7.1, 7.2]
runtime-versions: [1.18]

events: all-frees
single-limit: 140MiB
pool-per-xcc: 4GiB
max-wave-bytes: 8387584

async-reclaim:
  min-firmware: {gfx94x: 177, gfx95x: 24}
  limit-per-xcc: 3GiB
  lifts-pool-share: true
