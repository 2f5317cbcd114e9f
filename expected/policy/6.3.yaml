# ROCr of ROCm 6.2 and 6.3, which report the same version. docs/judging.md explains the keys.
format: 1
releases: [6.2, 6.3]
runtime-versions: [1.14]

events: use-once-frees
single-limit: 140MiB
pool-per-xcc: 4GiB
max-wave-bytes: 8387584

async-reclaim:
  # A placeholder that no released firmware meets; a simulated GPU can.
  min-firmware: {gfx94x: 1000}
  limit-per-xcc: 1GiB
  limit-wraps: true
  alternate: true
