format: 1
releases: [6.2, 6.3]
runtime-versions: [1.14]
events: use-once-frees
single-limit: 140MiB
single-limit-is-int: false
pool-per-xcc: 4GiB
max-wave-bytes: 8387584
async-reclaim:
  min-firmware: {gfx94x: 1000}
  limit-per-xcc: 1GiB
  limit-wraps: true
  lifts-pool-share: false
  alternate: true
