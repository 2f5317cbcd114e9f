# ROCr of ROCm 6.4. docs/judging.md explains the keys.
format: 1
releases: [6.4]
runtime-versions: [1.15]

events: use-once-frees
single-limit: 140MiB
pool-per-xcc: 4GiB
max-wave-bytes: 8387584

async-reclaim:
  min-firmware: {gfx94x: 177, gfx95x: 177}
  limit-per-xcc: 3GiB
  lifts-pool-share: true
