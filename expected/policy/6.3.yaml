# 6.2 reports the same versions as 6.3. It was read, not run.
format: 1
releases: [6.2, 6.3]
runtime-versions: [1.14]
amd-interfaces: [1.6]
builds:
  6.3.3: {rocr: hash-334b0d43ef409e29, hip: 6.3.42134}
like: 6.1
targets: [gfx1200, gfx1201]

single-limit-is-clamped: true
