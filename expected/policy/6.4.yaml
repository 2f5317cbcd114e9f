format: 1
releases: [6.4]
runtime-versions: [1.15]
amd-interfaces: [1.7]
builds:
  6.4.3: {rocr: 5412e7bc37abffd295a4814cb8aff2a81bef0a8c, hip: 6.4.43484}
like: 6.3
targets: [gfx1152, gfx1153]
dropped-targets: [gfx940, gfx941]

stable-request-ids: true
async-reclaim:
  min-firmware: {gfx94x: 177, gfx95x: 177}
  limit-per-xcc: 3GiB
  limit-wraps: false
  lifts-pool-share: true
  alternate: false
